package table

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	generalFormat, textFormat = 0, 49
	scratchSheet, scratchCell = "Sheet1", "A1"
	// english is the language that excelize assumes. Naming it spares every date a search through all languages.
	english = "[$-409]"
	// textMark stands for any text while a style is tried out.
	textMark = "\uE000"
	// maxRemembered bounds the formatted numbers that are kept for the next cell with the same one.
	maxRemembered = 1 << 14
	// A workbook counts dates in days, of which unixEpoch lie before 1970.
	unixEpoch, dayMillis = 25569, 24 * 60 * 60 * 1000
	daysTo1904           = 1462
)

// formats shows values as a workbook's styles do. excelize formats only its own cells, so each value passes through a scratch one.
type formats struct {
	scratch *excelize.File
	// codes gives each style's number format.
	codes []int
	// used says that some style has a format that may show a number otherwise than it is stored.
	used    bool
	texts   map[int]string
	numbers map[styled]string
	// from1904 marks the styles that show a date, in a workbook that counts its days from 1904, as old Mac ones do.
	from1904 map[int]bool
}

type styled struct {
	style int
	value string
}

func (b *workbook) readFormats(part string, date1904 bool) (*formats, error) {
	f := &formats{
		scratch: excelize.NewFile(excelize.Options{ShortDatePattern: english + "yyyy-mm-dd"}),
		texts:   map[int]string{}, numbers: map[styled]string{},
	}
	if b.parts[part] == nil {
		return f, nil
	}
	// Only these two lists bear on what a cell shows.
	styles := f.scratch.Styles
	styles.NumFmts, styles.CellXfs.Xf = zeroOf(styles.NumFmts), nil
	lists := struct {
		Formats any `xml:"numFmts"`
		Styles  any `xml:"cellXfs"`
	}{styles.NumFmts, styles.CellXfs}
	if err := b.decode(part, &lists); err != nil {
		return nil, err
	}
	for _, format := range styles.NumFmts.NumFmt {
		if isPlainDate(format.FormatCode) {
			format.FormatCode = english + format.FormatCode
		}
	}
	for _, style := range styles.CellXfs.Xf {
		code := *cmp.Or(style.NumFmtID, new(generalFormat))
		f.codes, f.used = append(f.codes, code), f.used || code != generalFormat && code != textFormat
	}
	if date1904 {
		return f, f.countFrom1904()
	}
	return f, nil
}

// countFrom1904 changes the date system. The styles of dates are those that then show a day otherwise.
func (f *formats) countFrom1904() error {
	const someDay = "40000"
	before := make([]string, len(f.codes))
	for style := range before {
		before[style], _ = f.showValue(style, someDay) // a cell of the style would meet the error again
	}
	f.from1904 = map[int]bool{}
	err := f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)})
	for style := range before {
		after, _ := f.showValue(style, someDay)
		f.from1904[style] = after != before[style]
	}
	return err
}

// from1900 gives a stored date in the usual date system, and any other value as it is.
func (f *formats) from1900(style int, stored string) string {
	if f.from1904[style] {
		if days, err := strconv.ParseFloat(stored, 64); err == nil {
			return strconv.FormatFloat(days+daysTo1904, 'f', -1, 64)
		}
	}
	return stored
}

// isPlainDate is true for a date's format that names no language, and has no AM or PM.
func isPlainDate(code string) bool {
	return strings.IndexAny(code, "ymdYMD") == 0 && !strings.ContainsAny(code, "[pP午")
}

// zeroOf makes a value of a type that excelize does not export.
func zeroOf[T any](*T) *T { return new(T) }

// show takes a cell's kind as the sheet's t attribute gives it.
func (f *formats) show(kind string, style int, stored string) (string, error) {
	if style < 0 || style >= len(f.codes) {
		style = 0
	}
	switch kind {
	case "b":
		return cmp.Or(map[string]string{"1": "TRUE", "0": "FALSE"}[stored], stored), nil
	case "str", "e":
		return stored, nil
	case "s", "inlineStr":
		return f.showText(style, stored)
	case "d":
		date, err := time.Parse(time.RFC3339, stored)
		if err != nil {
			return stored, nil //nolint:nilerr // a date with no zone stays as it is written
		}
		return f.showValue(style, strconv.FormatFloat(unixEpoch+float64(date.UnixMilli())/dayMillis, 'G', 15, 64))
	default:
		return f.showNumber(style, stored)
	}
}

func (f *formats) showText(style int, text string) (_ string, err error) {
	if style == 0 || f.codes[style] == generalFormat || f.codes[style] == textFormat {
		return text, nil
	}
	pattern, known := f.texts[style]
	if !known {
		pattern, err = f.showValue(style, textMark)
		f.texts[style] = pattern
	}
	if pattern == textMark {
		return text, err
	}
	return strings.ReplaceAll(pattern, textMark, text), err
}

func (f *formats) showNumber(style int, stored string) (shown string, err error) {
	if whole, err := strconv.ParseInt(stored, 10, 32); err == nil && (style == 0 || f.codes[style] == generalFormat) {
		return strconv.FormatInt(whole, 10), nil
	}
	shown, known := f.numbers[styled{style, stored}]
	if !known {
		if shown, err = f.showValue(style, stored); len(f.numbers) < maxRemembered {
			f.numbers[styled{style, stored}] = shown
		}
	}
	return shown, err
}

func (f *formats) showValue(style int, value string) (string, error) {
	err := f.scratch.SetCellDefault(scratchSheet, scratchCell, value)
	if err == nil && len(f.codes) > 0 {
		err = f.scratch.SetCellStyle(scratchSheet, scratchCell, scratchCell, style)
	}
	if err != nil {
		return "", err
	}
	return f.scratch.GetCellValue(scratchSheet, scratchCell)
}
