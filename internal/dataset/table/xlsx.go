package table

import (
	"fmt"
	"slices"
	"strings"

	"ragauge.dev/ragauge/internal/dataset/text"
)

const (
	// MaxWorkbookBytes bounds a workbook once it is unzipped, since it is held in memory.
	MaxWorkbookBytes = 1 << 30
	// A cell far to the right costs a few bytes in the file and a whole row in memory, so cells are limited by the file's size.
	freeCells, cellsPerByte = 1_000_000, 4
)

func readWorkbook(r *text.Reader, options Options) (table *Table, err error) {
	defer func() {
		// The libraries have panicked on damaged files, and the operator reads users' ConfigMaps.
		if cause := recover(); cause != nil {
			table, err = nil, damaged(cause)
		}
	}()
	data, err := r.All(MaxWorkbookBytes, "a workbook")
	if err != nil {
		return nil, err
	}
	book, err := openWorkbook(data)
	if err != nil {
		return nil, damaged(err)
	}
	picked, found, notes, err := pickSheet(book, options)
	if err != nil {
		return nil, err
	}
	// The rows are read here, under the guard above.
	rows, err := allRows(book.scan(picked), &found.header, freeCells+cellsPerByte*len(data))
	if err != nil {
		return nil, err
	}
	table = newTable(found, func(yield func(Row, error) bool) {
		for _, row := range rows {
			if row.Cells = resized(row.Cells, len(found.header.Cells)); !yield(row, nil) {
				return
			}
		}
	})
	table.Notes = notes
	return table, nil
}

// allRows widens the header to the widest row: a sheet has no separator to get wrong, so a cell past the header is a column.
func allRows(sheet *sheetScanner, header *Row, maxCells int) (rows []Row, err error) {
	for row, err := range sheet.rows {
		if err != nil {
			return nil, damaged(err)
		}
		if filled(row.Cells) == 0 {
			continue
		}
		rows, header.Cells = append(rows, row), resized(header.Cells, max(len(header.Cells), len(row.Cells)))
		if len(rows)*len(header.Cells) > maxCells {
			return nil, text.Errorf(row.Line, "the sheet is %d columns wide and nearly empty; delete the cells far to the right of the table", len(header.Cells))
		}
	}
	if !fillMerged(rows, sheet.merged, maxCells) {
		return nil, damaged("its merged cells overlap")
	}
	return rows, nil
}

func damaged(cause any) error {
	return fmt.Errorf("the file cannot be read as an .xlsx workbook (%v); save it again as .xlsx or CSV", cause)
}

// pickSheet takes the named sheet, or else the visible one with the best header.
func pickSheet(book *workbook, options Options) (picked *sheet, best candidate, notes []string, err error) {
	best.score = -1
	var names, usable []string
	for _, s := range book.sheets {
		names = append(names, s.Name)
		if options.Sheet != "" && !strings.EqualFold(strings.TrimSpace(s.Name), strings.TrimSpace(options.Sheet)) || options.Sheet == "" && !s.visible() {
			continue
		}
		found := findHeader(book.scan(s).rows, options.Score)
		if found.score > 0 {
			usable = append(usable, s.Name)
		}
		if found.beats(best) {
			best, picked = found, s
		}
	}
	switch {
	case len(names) == 0:
		err = damaged("it has no sheets")
	case picked == nil:
		err = fmt.Errorf("there is no sheet %q; pass --sheet (spec.sheet) one of %s", options.Sheet, quoted(names))
	case len(usable) > 1:
		notes = []string{fmt.Sprintf("sheets %s all look like cases, and only %q was read; pick another with --sheet", quoted(usable), picked.Name)}
	}
	return picked, best, notes, err
}

// span is a cell that is merged down over several rows.
type span struct{ column, first, last int }

// fillMerged repeats a merged cell, such as a category, in each row that it covers. It gives up after filling the most cells.
func fillMerged(rows []Row, spans []span, most int) bool {
	for _, s := range spans {
		top, ok := slices.BinarySearchFunc(rows, s.first, func(row Row, line int) int { return row.Line - line })
		if !ok || s.column >= len(rows[top].Cells) {
			continue
		}
		for i := top + 1; i < len(rows) && rows[i].Line <= s.last; i++ {
			if most--; most < 0 {
				return false
			}
			rows[i].Cells = resized(rows[i].Cells, max(len(rows[i].Cells), s.column+1))
			rows[i].Cells[s.column] = rows[top].Cells[s.column]
		}
	}
	return true
}
