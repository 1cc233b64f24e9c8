package table

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/sync/errgroup"
)

// checkSheets looks for damage that the library passes over: it ends a sheet at broken XML, and empties a cell whose shared text is missing.
// It works beside the caller, who must have read a row before wait, since that loads the shared texts.
func checkSheets(book *excelize.File) (wait func() error) {
	var checks errgroup.Group
	needs := map[any]*int{}
	book.Pkg.Range(func(name, part any) bool {
		if data, _ := part.([]byte); strings.HasSuffix(fmt.Sprint(name), ".xml") && bytes.Contains(data, []byte("sheetData")) {
			decoder, needed := xml.NewDecoder(bytes.NewReader(data)), new(int)
			decoder.CharsetReader, needs[name] = book.CharsetReader, needed
			checks.Go(func() (err error) {
				if *needed, err = sharedTextsNeeded(decoder); err != nil {
					return damaged(fmt.Errorf("%s: %w", name, err))
				}
				return nil
			})
		}
		return true
	})
	return func() error {
		if err := checks.Wait(); err != nil || book.SharedStrings == nil {
			return err
		}
		for name, needed := range needs {
			if held := len(book.SharedStrings.SI); *needed > held {
				return damaged(fmt.Sprintf("%s needs %d shared texts, and the workbook has %d", name, *needed, held))
			}
		}
		return nil
	}
}

// sharedTextsNeeded reads a sheet to its end, and returns one more than the highest shared text that a cell names.
func sharedTextsNeeded(sheet *xml.Decoder) (needed int, err error) {
	shared := false
	for {
		token, err := sheet.Token()
		if errors.Is(err, io.EOF) {
			return needed, nil
		} else if err != nil {
			return 0, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			shared = shared && token.Name.Local == "v" || slices.Contains(token.Attr, xml.Attr{Name: xml.Name{Local: "t"}, Value: "s"})
		case xml.CharData:
			if !shared {
				continue
			}
			if index, err := strconv.Atoi(string(bytes.TrimSpace(token))); err == nil {
				needed = max(needed, index+1)
			}
		}
	}
}
