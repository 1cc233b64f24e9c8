package table

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"
	"golang.org/x/net/html/charset"

	"ragauge.dev/ragauge/internal/dataset/text"
)

// workbook is what is needed to stream the sheets of an xlsx file. excelize would hold each sheet's XML, and is
// several times slower at parsing it, so it only formats numbers here.
type workbook struct {
	// parts are the files of the archive, by their names in lower case.
	parts   map[string]*zip.File
	sheets  []*sheet
	shared  []string
	formats *formats
}

type sheet struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
	part  string
}

func (s *sheet) visible() bool { return s.State == "" || s.State == "visible" }

func openWorkbook(data []byte) (*workbook, error) {
	parts, err := unzip(data)
	if err != nil {
		return nil, err
	}
	book := &workbook{parts: parts}
	top, err := book.linksOf("")
	if err != nil {
		return nil, err
	}
	var index struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []*sheet `xml:"sheets>sheet"`
	}
	indexPart := top.find("officeDocument", "xl/workbook.xml")
	if err := book.decode(indexPart, &index); err != nil {
		return nil, err
	}
	linked, err := book.linksOf(indexPart)
	if err != nil {
		return nil, err
	}
	for _, s := range index.Sheets {
		s.part, book.sheets = linked.byID[s.Link], append(book.sheets, s)
	}
	if book.formats, err = book.readFormats(linked.find("styles", "xl/styles.xml"), index.Properties.Date1904); err != nil {
		return nil, err
	}
	book.shared, err = book.readShared(linked.find("sharedStrings", "xl/sharedstrings.xml"))
	return book, err
}

func unzip(data []byte) (map[string]*zip.File, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	limit := uint64(min(text.MaxUnpacked(int64(len(data))), MaxWorkbookBytes))
	parts, room := map[string]*zip.File{}, limit
	for _, file := range archive.File {
		// Reading a part fails past the size that it declares.
		if file.UncompressedSize64 > room {
			return nil, fmt.Errorf("unzipped, it is over %d MiB", limit>>20)
		}
		parts[partName(file.Name)], room = file, room-file.UncompressedSize64
	}
	return parts, nil
}

func partName(name string) string {
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))[1:]
}

func (b *workbook) open(part string) (io.ReadCloser, error) {
	if b.parts[part] == nil {
		return nil, fmt.Errorf("it lacks its part %q", part)
	}
	return b.parts[part].Open()
}

// decode reads one of the small parts.
func (b *workbook) decode(part string, into any) error {
	content, err := b.open(part)
	if err != nil {
		return err
	}
	defer content.Close()
	decoder := xml.NewDecoder(content)
	decoder.CharsetReader = charset.NewReaderLabel
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", part, err)
	}
	return nil
}

// links are the parts that one part names.
type links struct{ byID, byType map[string]string }

// find goes by the usual name where there is no link, as Excel does.
func (l links) find(kind, usual string) string {
	if part, ok := l.byType[kind]; ok {
		return part
	}
	return usual
}

func (b *workbook) linksOf(part string) (links, error) {
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	folder, name := path.Split(part)
	err := b.decode(folder+"_rels/"+name+".rels", &list)
	found := links{map[string]string{}, map[string]string{}}
	for _, link := range list.Relationship {
		if !strings.HasPrefix(link.Target, "/") {
			link.Target = folder + link.Target
		}
		found.byID[link.ID], found.byType[path.Base(link.Type)] = partName(link.Target), partName(link.Target)
	}
	return found, err
}

// readShared reads the texts that cells refer to by number.
func (b *workbook) readShared(part string) ([]string, error) {
	if b.parts[part] == nil {
		return nil, nil
	}
	content, err := b.open(part)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	var shared []string
	tags := newTagReader(content)
	for tags.next() {
		if tags.opens("si") {
			shared = append(shared, tags.textUntil("si"))
		}
	}
	return shared, tags.err
}
