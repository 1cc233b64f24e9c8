package dataset

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

func TestAWrittenSheetHoldsNoFormulaAndReadsBack(t *testing.T) {
	texts := []string{"=1+1", "+1", "-2", "@SUM(A1)", "'=quoted", "007", "two\nlines, \"quoted\"", "中文"}
	var rows [][]string
	for _, text := range texts {
		rows = append(rows, []string{"id", text})
	}
	for _, name := range []string{"a.csv", "a.tsv", "a.xlsx"} {
		var out bytes.Buffer
		if err := WriteTable(&out, name, []string{"Case ID", "text"}, rows); err != nil {
			t.Fatal(err)
		}
		if name == "a.csv" && !strings.Contains(out.String(), "id,'=1+1\nid,'+1\nid,'-2\nid,'@SUM") {
			t.Errorf("a spreadsheet would run %s", out.String())
		}
		read, err := ReadTable(FileOf(name, out.Bytes()), TableOptions{Required: []string{"case_id"}})
		var got []string
		for _, row := range read {
			got = append(got, row.Get("Text"))
		}
		if diff := cmp.Diff(texts, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
		if _, err := ReadTable(FileOf(name, out.Bytes()), TableOptions{Required: []string{"text", "label"}}); err == nil || !strings.Contains(err.Error(), "no column label") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAWorkbookIsReadAsItsOwnerSeesIt(t *testing.T) {
	book := excelize.NewFile()
	format := func(cell, code string) error {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		return errors.Join(err, book.SetCellStyle("Cases", cell, cell, style))
	}
	_, err := book.NewSheet("Cases")
	err = errors.Join(err,
		book.SetSheetRow("Sheet1", "A1", &[]any{"Read me first"}),
		book.SetSheetRow("Cases", "B1", &[]any{"Support questions"}),
		book.SetSheetRow("Cases", "B3", &[]any{"ID", "Category", "Question", "Expected answer", "Created", "Latency (ms)"}),
		book.SetSheetRow("Cases", "B4", &[]any{7, "billing", "What share?", 0.7, time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC), 1234.5}),
		book.SetSheetRow("Cases", "B6", &[]any{8, nil, "How many?", 35}),
		book.MergeCell("Cases", "C4", "C6"), format("B4", "000"), format("E4", "0%"), format("F4", "dd/mm/yyyy"), format("G4", "#,##0"))
	data, writeErr := book.WriteToBuffer()
	if err = errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	in := one("a.xlsx", data.String())
	if diff := cmp.Diff(`{"case_id":"007","query":"What share?","category":"billing","created_at":"2027-02-01T00:00:00Z","reference_answer":"70%","latency_ms":1234.5}
{"case_id":"8","query":"How many?","category":"billing","reference_answer":"35"}`, converted(t, in)); diff != "" {
		t.Error(diff)
	}
	for sheet, want := range map[string]string{"sheet1": "no column holds the question", "Other": `one of "Sheet1", "Cases"`} {
		in.Sheet = sheet
		if _, err := Read(in, discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", sheet, err, want)
		}
	}
}

func TestAWorkbookMayCountItsDaysFrom1904(t *testing.T) {
	book := excelize.NewFile()
	thousands, err := book.NewStyle(&excelize.Style{NumFmt: 3})
	err = errors.Join(err, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}),
		book.SetSheetRow("Sheet1", "A1", &[]any{"id", "query", "created_at", "latency_ms"}),
		book.SetSheetRow("Sheet1", "A2", &[]any{"a", "When?", time.Date(2027, 2, 1, 12, 0, 0, 0, time.UTC), 1234.5}),
		book.SetCellStyle("Sheet1", "D2", "D2", thousands))
	data, writeErr := book.WriteToBuffer()
	if err = errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	const want = `{"case_id":"a","query":"When?","created_at":"2027-02-01T12:00:00Z","latency_ms":1234.5}`
	if got := converted(t, one("a.xlsx", data.String())); got != want {
		t.Errorf("got %s", got)
	}
}

func TestADamagedSheetIsRefusedAndNotReadInPart(t *testing.T) {
	var whole bytes.Buffer
	writeErr := WriteTable(&whole, "a.xlsx", []string{"query"}, [][]string{{"first"}, {"second"}, {"third"}})
	archive, err := zip.NewReader(bytes.NewReader(whole.Bytes()), int64(whole.Len()))
	if err = errors.Join(writeErr, err); err != nil {
		t.Fatal(err)
	}
	for want, damage := range map[string]func(string) string{
		"sheet1.xml: XML syntax error on line 2: unexpected EOF": func(part string) string { return strings.Split(part, `<row r="3"`)[0] },
		"sheet1.xml: XML syntax error on line 2: invalid character entity": func(part string) string {
			return strings.Replace(part, "second", "a & b", 1)
		},
		"sheet1.xml needs 8 shared texts": func(part string) string {
			return strings.Replace(part, "</row></sheetData>", `</row><row r="5"><c r="A5" t="s"><v>7</v></c></row></sheetData>`, 1)
		},
	} {
		parts := fstest.MapFS{}
		for _, file := range archive.File {
			part, readErr := fs.ReadFile(archive, file.Name)
			parts[file.Name], err = &fstest.MapFile{Data: []byte(damage(string(part)))}, errors.Join(err, readErr)
		}
		var damaged bytes.Buffer
		writer := zip.NewWriter(&damaged)
		if err := errors.Join(err, writer.AddFS(parts), writer.Close()); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(one("a.xlsx", damaged.String()), discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestASheetThatIsMostlyBlankIsRefused(t *testing.T) {
	var out bytes.Buffer
	rows := slices.Repeat([][]string{{"q"}}, 100)
	rows[0] = append(append([]string{"q"}, make([]string, 16_000)...), "stray")
	if err := WriteTable(&out, "a.xlsx", []string{"query"}, rows); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(one("a.xlsx", out.String()), discard); err == nil || !strings.Contains(err.Error(), "columns wide") {
		t.Errorf("got %v", err)
	}
}

func TestTextPastACellsLimitGoesOnInFurtherColumns(t *testing.T) {
	long := strings.Repeat("渡a", 40_000)
	var out bytes.Buffer
	if err := WriteTable(&out, "a.xlsx", []string{"passages", "label"}, [][]string{{long, "yes"}, {"short", "no"}}); err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := book.GetRows("Sheet1")
	if err != nil || rows[0][2] != "passages, continued" || rows[1][0]+strings.Join(rows[1][2:], "") != long || rows[1][1] != "yes" || len(rows[2]) != 2 {
		t.Errorf("got %.20q, %v", rows, err)
	}
}

func TestScoresAsPeopleTypeThem(t *testing.T) {
	for _, cell := range []string{"0.25", "0,25", ".250", "０．２５", "25%"} {
		if got, err := ParseScore(cell); got != 0.25 || err != nil {
			t.Errorf("%s: got %v, %v", cell, got, err)
		}
	}
}
