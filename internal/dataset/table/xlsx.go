package table

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"ragauge.dev/ragauge/internal/dataset/text"
)

const (
	// MaxWorkbookBytes bounds a workbook once it is unzipped, since it is held in memory.
	MaxWorkbookBytes = 1 << 30
	maxMergedCells   = 1_000_000
	// A cell far to the right costs a few bytes in the file and a whole row in memory, so cells are limited by the file's size.
	freeCells, cellsPerByte = 1_000_000, 4
	// english is the language that excelize assumes. Naming it spares every date a search through all languages.
	english = "[$-409]"
	// daysTo1904 lie between the two days from which workbooks count dates.
	daysTo1904 = 1462
)

func readWorkbook(r *text.Reader, options Options) (table *Table, err error) {
	defer func() {
		// The library has panicked on damaged files, and the operator reads users' ConfigMaps.
		if cause := recover(); cause != nil {
			table, err = nil, damaged(cause)
		}
	}()
	data, err := r.All(MaxWorkbookBytes, "a workbook")
	if err != nil {
		return nil, err
	}
	// With equal limits the library keeps no temporary files, so there is nothing to close.
	limit := min(text.MaxUnpacked(int64(len(data))), MaxWorkbookBytes)
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit, ShortDatePattern: english + "yyyy-mm-dd",
	})
	if err != nil {
		return nil, damaged(err)
	}
	nameDatesLanguage(book)
	checked := checkSheets(book)
	sheet, found, notes, err := pickSheet(book, options)
	if err != nil {
		return nil, err
	}
	// The rows are read here, under the guard above.
	rows, err := allRows(book, sheet, &found.header, freeCells+cellsPerByte*len(data))
	if err = cmp.Or(err, checked()); err != nil {
		return nil, err
	}
	merged, err := mergedCells(book, sheet)
	if err = cmp.Or(err, countDatesFrom1900(book, sheet, rows)); err != nil {
		return nil, damaged(err)
	}
	fillMerged(rows, merged)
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

// nameDatesLanguage leaves alone the formats that name one already, or whose AM and PM it would change.
func nameDatesLanguage(book *excelize.File) {
	if book.Styles == nil || book.Styles.NumFmts == nil {
		return
	}
	for _, format := range book.Styles.NumFmts.NumFmt {
		if strings.IndexAny(format.FormatCode, "ymdYMD") == 0 && !strings.ContainsAny(format.FormatCode, "[pP午") {
			format.FormatCode = english + format.FormatCode
		}
	}
}

// countDatesFrom1900 corrects the stored dates of a workbook that counts its days from 1904, as old Mac ones do.
// Its dates are the cells that show otherwise once it counts from 1900.
func countDatesFrom1900(book *excelize.File, sheet string, rows []Row) error {
	if settings, err := book.GetWorkbookProps(); err != nil || settings.Date1904 == nil || !*settings.Date1904 {
		return err
	}
	if err := book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(false)}); err != nil {
		return err
	}
	for moved, err := range sheetRows(book, sheet, false) {
		if err != nil || len(rows) == 0 {
			return err
		}
		if row := rows[0]; row.Line == moved.Line {
			for i, stored := range row.Stored[:min(len(row.Stored), len(row.Cells), len(moved.Cells))] {
				if days, err := strconv.ParseFloat(stored, 64); err == nil && moved.Cells[i] != row.Cells[i] {
					row.Stored[i] = strconv.FormatFloat(days+daysTo1904, 'f', -1, 64)
				}
			}
			rows = rows[1:]
		}
	}
	return nil
}

// allRows widens the header to the widest row: a sheet has no separator to get wrong, so a cell past the header is a column.
func allRows(book *excelize.File, sheet string, header *Row, maxCells int) (rows []Row, err error) {
	for row, err := range sheetRows(book, sheet, hasNumberFormats(book)) {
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
	return rows, nil
}

func damaged(cause any) error {
	return fmt.Errorf("the file cannot be read as an .xlsx workbook (%v); save it again as .xlsx or CSV", cause)
}

// pickSheet takes the named sheet, or else the visible one with the best header.
func pickSheet(book *excelize.File, options Options) (sheet string, best candidate, notes []string, err error) {
	names := book.GetSheetList()
	best.score = -1
	var usable []string
	for _, name := range names {
		visible, _ := book.GetSheetVisible(name) // the name is the workbook's own
		if options.Sheet != "" && !strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(options.Sheet)) || options.Sheet == "" && !visible {
			continue
		}
		found := findHeader(sheetRows(book, name, false), options.Score)
		if found.score > 0 {
			usable = append(usable, name)
		}
		if found.beats(best) {
			best, sheet = found, name
		}
	}
	switch {
	case len(names) == 0:
		err = damaged("it has no sheets")
	case sheet == "":
		err = fmt.Errorf("there is no sheet %q; pass --sheet (spec.sheet) one of %s", options.Sheet, quoted(names))
	case len(usable) > 1:
		notes = []string{fmt.Sprintf("sheets %s all look like cases, and only %q was read; pick another with --sheet", quoted(usable), sheet)}
	}
	return sheet, best, notes, err
}

func hasNumberFormats(book *excelize.File) bool {
	const general, asText = 0, 49
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return false
	}
	for _, style := range book.Styles.CellXfs.Xf {
		if id := style.NumFmtID; id != nil && *id != general && *id != asText {
			return true
		}
	}
	return false
}

// sheetRows yields cells as the sheet shows them and, if asked, as it stores them. The library gives one or the other in a pass.
func sheetRows(book *excelize.File, sheet string, withStored bool) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		shown, err := book.Rows(sheet)
		var stored *excelize.Rows
		if err == nil && withStored {
			stored, err = book.Rows(sheet)
		}
		for line := 1; err == nil && line <= excelize.TotalRows && shown.Next(); line++ {
			row := Row{Line: line}
			if row.Cells, err = shown.Columns(); err == nil && withStored && stored.Next() {
				row.Stored, err = stored.Columns(excelize.Options{RawCellValue: true})
			}
			for i, cell := range row.Cells {
				row.Cells[i] = strings.ReplaceAll(cell, "\r\n", "\n")
			}
			if err == nil && !yield(row, nil) {
				return
			}
		}
		if err == nil {
			err = shown.Error()
		}
		if err != nil {
			yield(Row{}, err)
		}
	}
}

// span is a cell that is merged down over several rows.
type span struct{ column, first, last int }

func mergedCells(book *excelize.File, sheet string) ([]span, error) {
	// Asking the library parses the whole sheet again, so look first.
	found := false
	book.Pkg.Range(func(_, part any) bool {
		data, _ := part.([]byte)
		found = bytes.Contains(data, []byte("mergeCell "))
		return !found
	})
	if !found {
		return nil, nil
	}
	cells, err := book.GetMergeCells(sheet, true)
	if err != nil {
		return nil, err
	}
	var spans []span
	for _, cell := range cells[:min(len(cells), maxMergedCells)] {
		column, first, startErr := excelize.CellNameToCoordinates(cell.GetStartAxis())
		_, last, endErr := excelize.CellNameToCoordinates(cell.GetEndAxis())
		if startErr == nil && endErr == nil && last > first {
			spans = append(spans, span{column - 1, first, last})
		}
	}
	return spans, nil
}

// fillMerged repeats a merged cell, such as a category, in each row that it covers.
func fillMerged(rows []Row, spans []span) {
	for _, s := range spans {
		top, ok := slices.BinarySearchFunc(rows, s.first, func(row Row, line int) int { return row.Line - line })
		if !ok || s.column >= len(rows[top].Cells) {
			continue
		}
		for i := top + 1; i < len(rows) && rows[i].Line <= s.last; i++ {
			rows[i].Cells = resized(rows[i].Cells, max(len(rows[i].Cells), s.column+1))
			rows[i].Cells[s.column] = rows[top].Cells[s.column]
		}
	}
}
