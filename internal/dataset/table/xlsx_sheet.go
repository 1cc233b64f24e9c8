package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// sheetScanner streams one sheet.
type sheetScanner struct {
	book  *workbook
	sheet *sheet
	tags  *tagReader
	// shown and stored are the cells of the current row so far.
	shown, stored []string
	// merged is complete once the rows have been read.
	merged []span
}

func (b *workbook) scan(s *sheet) *sheetScanner { return &sheetScanner{book: b, sheet: s} }

// rows yields cells as the sheet shows them and, where a number format makes that differ, as it stores them.
func (s *sheetScanner) rows(yield func(Row, error) bool) {
	content, err := s.book.open(s.sheet.part)
	if err != nil {
		yield(Row{}, err)
		return
	}
	defer content.Close()
	s.tags = newTagReader(content)
	var row Row
	for err == nil && s.tags.next() {
		switch {
		case s.tags.opens("row"):
			if row, err = s.readRow(row.Line); err == nil && !yield(row, nil) {
				return
			}
		case s.tags.opens("mergeCell"):
			s.readMerge()
		}
	}
	if err = cmp.Or(err, s.tags.err); err != nil {
		yield(Row{}, err)
	}
}

func (s *sheetScanner) readRow(lineBefore int) (row Row, err error) {
	row.Line = lineBefore + 1
	for key, value := range s.tags.eachAttribute {
		if string(key) == "r" {
			number, _ := strconv.Atoi(string(value)) // a row with no number is the next one
			row.Line = cmp.Or(number, row.Line)
			break
		}
	}
	if row.Line <= lineBefore || row.Line > excelize.TotalRows {
		return row, fmt.Errorf("row %d follows row %d", row.Line, lineBefore)
	}
	s.shown, s.stored = s.shown[:0], s.stored[:0]
	for column := 0; err == nil && s.tags.next() && !s.tags.closes("row"); {
		if s.tags.opens("c") {
			column, err = s.readCell(column)
		}
	}
	if row.Cells = slices.Clone(s.shown); s.book.formats.used && !slices.Equal(s.shown, s.stored) {
		row.Stored = slices.Clone(s.stored)
	}
	return row, cmp.Or(s.tags.err, err)
}

// readCell adds a cell to the current row, and returns its column, counted from 1.
func (s *sheetScanner) readCell(columnBefore int) (column int, err error) {
	column = columnBefore + 1
	var style int
	var kind string
	for key, value := range s.tags.eachAttribute {
		switch string(key) {
		case "r":
			column = columnOf(value)
		case "s":
			style, _ = strconv.Atoi(string(value)) // an unknown style formats nothing
		case "t":
			kind = string(value)
		}
	}
	if column < 1 || column > MaxColumns {
		return 0, fmt.Errorf("a cell lies outside the sheet's %d columns", MaxColumns)
	}
	stored := s.tags.textUntil("c")
	if kind == "s" && stored != "" {
		place, err := strconv.Atoi(strings.TrimSpace(stored))
		if err != nil || place < 0 || place >= len(s.book.shared) {
			return 0, fmt.Errorf("a cell refers to the shared text %.20q, which is missing", stored)
		}
		stored = s.book.shared[place]
	}
	if stored == "" {
		return column, nil
	}
	shown, err := s.book.formats.show(kind, style, stored)
	if shown != stored {
		stored = s.book.formats.from1900(style, stored)
	}
	if shown != "" {
		for len(s.shown) < column {
			s.shown, s.stored = append(s.shown, ""), append(s.stored, "")
		}
		s.shown[column-1], s.stored[column-1] = shown, stored
	}
	return column, err
}

// columnOf reads the letters of a name such as AB12.
func columnOf(cell []byte) (column int) {
	for _, char := range cell {
		if letter := char | ' '; 'a' <= letter && letter <= 'z' && column <= MaxColumns {
			column = column*26 + int(letter-'a') + 1
		}
	}
	return column
}

func (s *sheetScanner) readMerge() {
	for key, value := range s.tags.eachAttribute {
		if from, to, ok := bytes.Cut(value, []byte(":")); ok && string(key) == "ref" {
			column, first, startErr := excelize.CellNameToCoordinates(string(from))
			_, last, endErr := excelize.CellNameToCoordinates(string(to))
			if startErr == nil && endErr == nil && last > first {
				s.merged = append(s.merged, span{column - 1, first, last})
			}
		}
	}
}
