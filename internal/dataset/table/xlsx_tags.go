package table

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/orisano/gosax"
)

const tagBuffer = 64 << 10

var errUnclosed = errors.New("a part of it is cut short")

// tagReader walks the tags of a large XML part. It keeps its first error.
type tagReader struct {
	events *gosax.Reader
	depth  int
	err    error

	// The current tag. Its name has no prefix, and its bytes last until the next one.
	opening          bool
	name, attributes []byte

	// text gathers the characters between tags while gathering is set.
	text      []byte
	gathering bool
}

func newTagReader(content io.Reader) *tagReader {
	events := gosax.NewReaderSize(content, tagBuffer)
	events.EmitSelfClosingTag = true
	return &tagReader{events: events}
}

// next moves to the next opening or closing tag. It is false at the end, and after an error.
func (r *tagReader) next() bool {
	for r.err == nil {
		var event gosax.Event
		event, r.err = r.events.Event()
		switch kind := event.Type(); {
		case errors.Is(r.err, io.EOF), kind == gosax.EventEOF && r.depth != 0:
			r.err = errUnclosed
		case kind == gosax.EventEOF:
			return false
		case kind == gosax.EventStart || kind == gosax.EventEnd:
			r.name, r.attributes = gosax.Name(event.Bytes)
			r.name = r.name[bytes.IndexByte(r.name, ':')+1:]
			if r.opening = kind == gosax.EventStart; r.opening {
				r.depth++
			} else {
				r.depth--
			}
			return true
		case kind == gosax.EventText && r.gathering:
			event.Bytes, r.err = gosax.Unescape(event.Bytes)
			r.text = append(r.text, event.Bytes...)
		case kind == gosax.EventCData && r.gathering:
			r.text = append(r.text, event.Bytes[len("<![CDATA["):len(event.Bytes)-len("]]>")]...)
		}
	}
	return false
}

func (r *tagReader) opens(name string) bool  { return r.opening && string(r.name) == name }
func (r *tagReader) closes(name string) bool { return !r.opening && string(r.name) == name }

// eachAttribute yields the current tag's keys and values, with no entities replaced.
func (r *tagReader) eachAttribute(yield func(key, value []byte) bool) {
	for rest := r.attributes; len(rest) > 0 && r.err == nil; {
		var attribute gosax.Attribute
		attribute, rest, r.err = gosax.NextAttribute(rest)
		if quoted := attribute.Value; len(quoted) >= 2 && !yield(attribute.Key, quoted[1:len(quoted)-1]) {
			return
		}
	}
}

// textUntil reads a cell's or a shared text's value, up to its closing tag. It joins the runs of rich text, and leaves
// out formulas and the phonetic guides that Japanese Excel adds.
func (r *tagReader) textUntil(name string) string {
	r.text = r.text[:0]
	phonetic, inline := false, false
	for r.next() && !r.closes(name) {
		if string(r.name) == "rPh" {
			phonetic = r.opening
		} else if r.opens("is") {
			r.text, inline = r.text[:0], true
		}
		r.gathering = r.opens("v") && !inline || r.opens("t") && !phonetic
	}
	r.gathering = false
	return strings.ReplaceAll(unescapeUnits(string(r.text)), "\r\n", "\n")
}

// escapedUnits is how a workbook spells characters that XML forbids, such as _x000D_.
var escapedUnits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:_x[0-9a-fA-F]{4}_)+`) })

func unescapeUnits(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedUnits().ReplaceAllStringFunc(text, func(escaped string) string {
		var units []uint16
		for ; escaped != ""; escaped = escaped[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(escaped[2:6], 16, 16) // the pattern has checked it
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
