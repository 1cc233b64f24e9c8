package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

func cellsOf(data []byte) (cells [][]string, err error) {
	book, err := openWorkbook(data)
	if err != nil {
		return nil, err
	}
	rows, err := allRows(book.scan(book.sheets[0]), &Row{}, 1000)
	for _, row := range rows {
		cells = append(cells, row.Cells)
	}
	return cells, err
}

func TestCellsAreShownAsExcelizeShowsThem(t *testing.T) {
	values := []any{
		"end", 0, 7, -7, 2147483647, 123456789012, 0.1 + 0.7, 1234.5678, 1e-9, 1e21, true, false, "007", " a & <b>\n", "_x0041_",
		time.Date(2027, 2, 1, 13, 30, 0, 0, time.UTC), "end",
	}
	var styles []excelize.Style
	for _, id := range []int{0, 1, 2, 4, 9, 11, 14, 22, 31, 44, 49, 57} {
		styles = append(styles, excelize.Style{NumFmt: id, Font: &excelize.Font{Bold: true}})
	}
	for _, code := range []string{"000", `0.0" kg"`, `yyyy"年"m"月"`, "ddd d mmmm yy hh:mm:ss;@", "d/m h:mm am/pm",
		`0;(0);0;"<"@">"`} {
		styles = append(styles, excelize.Style{CustomNumFmt: &code})
	}
	for _, date1904 := range []bool{false, true} {
		book := excelize.NewFile()
		err := errors.Join(book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904}), book.SetSheetRow("Sheet1", "A1", &values))
		for i := range styles {
			first, last := fmt.Sprint("A", i+2), fmt.Sprint("Z", i+2)
			style, styleErr := book.NewStyle(&styles[i])
			err = errors.Join(err, styleErr, book.SetSheetRow("Sheet1", first, &values), book.SetCellStyle("Sheet1", first, last, style))
		}
		data, writeErr := book.WriteToBuffer()
		if err = errors.Join(err, writeErr); err != nil {
			t.Fatal(err)
		}
		got, err := cellsOf(data.Bytes())
		saved, openErr := excelize.OpenReader(data, excelize.Options{ShortDatePattern: "yyyy-mm-dd"})
		if err = errors.Join(err, openErr); err != nil {
			t.Fatal(err)
		}
		want, err := saved.GetRows("Sheet1")
		for i := range want {
			want[i] = want[i][:len(values)] // a text format pads even the empty cells after them
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
}

// workbookOf zips a sheet as writers other than Excel may: with no styles, and with parts under names of their own.
func workbookOf(t *testing.T, sheet, shared string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range map[string]string{
		"_rels/.rels":   `<Relationships><Relationship Id="a" Type="urn/officeDocument" Target="/book/Main.xml"/></Relationships>`,
		"book/main.xml": `<workbook xmlns:r="urn"><sheets><sheet name="Cases" sheetId="1" r:id="b"/></sheets></workbook>`,
		"book/_rels/main.xml.rels": `<Relationships><Relationship Id="b" Type="urn/worksheet" Target="../cases.xml"/>` +
			`<Relationship Id="c" Type="urn/sharedStrings" Target="texts.xml"/></Relationships>`,
		"cases.xml": sheet, `book\texts.xml`: shared,
	} {
		part, err := archive.Create(name)
		if err == nil {
			_, err = part.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestSheetsAsOtherWritersSpellThem(t *testing.T) {
	long := strings.Repeat("a&amp;", tagBuffer)
	got, err := cellsOf(workbookOf(t, "\ufeff"+`<?xml version="1.0"?>
<x:worksheet xmlns:x="urn"><x:sheetData>
  <x:row>
    <x:c t='s'><x:v>0</x:v></x:c> <x:c/> <x:c t = "s"><x:v>2</x:v></x:c>
  </x:row>
  <x:row r="3"/>
  <x:row><x:c r="B4" t="str"><x:f>A1&amp;"x"</x:f><x:v>sum</x:v></x:c><x:c t="e"><x:v>#N/A</x:v></x:c><!-- <x:c/> --></x:row>
  <x:row><x:c t="inlineStr"><x:is><x:t><![CDATA[<a> &amp;]]></x:t></x:is></x:c><x:c t="d"><x:v>2027-02-01T00:00:00</x:v></x:c></x:row>
  <x:row><x:c t="s"><x:v>1</x:v></x:c><x:c t="s"><x:v>3</x:v></x:c></x:row>
</x:sheetData><x:mergeCells><x:mergeCell ref="C4:C5"/></x:mergeCells></x:worksheet>`,
		`<sst><si><r><rPr><b/></rPr><t>東</t></r> <r><t xml:space="preserve">京 </t></r><rPh><t>とうきょう</t></rPh></si><si><t/></si>`+
			`<si><t>a_x000D_&#10;b _xD83D__xDE00_ _x005F_x0041_</t></si><si><t>`+long+`</t></si></sst>`))
	want := [][]string{
		{"東京 ", "", "a\nb 😀 _x0041_"}, {"", "sum", "#N/A"}, {"<a> &amp;", "2027-02-01T00:00:00", "#N/A"}, {"", strings.Repeat("a&", tagBuffer)},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestADamagedSheetIsRefusedAndNotReadInPart(t *testing.T) {
	const row = `<row><c><v>1</v></c></row>`
	whole := func(rows string) string { return "<worksheet><sheetData>" + rows + "</sheetData></worksheet>" }
	for sheet, want := range map[string]string{
		"<worksheet><sheetData>" + row:                                                      "cut short",
		"<worksheet><sheetData>" + row + "<row><c r=":                                       "cut short",
		whole(row + `<row><c><v>a & b</v></c></row>`):                                       "invalid escape",
		whole(row + `<row><c t="s"><v>5</v></c></row>`):                                     "shared text",
		whole(row + `<row r="1"/>`):                                                         "row 1 follows row 1",
		whole(`<row><c r="ZZZZZZZZZZZZZZZ1"/></row>`):                                       "outside the sheet",
		whole(strings.Repeat(row, 100) + strings.Repeat(`<mergeCell ref="A1:A100"/>`, 100)): "overlap",
	} {
		if _, err := cellsOf(workbookOf(t, sheet, "<sst/>")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %s", sheet, err, want)
		}
	}
}
