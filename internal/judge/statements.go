package judge

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// statement is one sentence, bullet or code block of a text.
type statement struct {
	// start and end are byte offsets. They take in the statement's citation markers.
	start, end int
	// plain is the statement without markers or bullet.
	plain     string
	citations []Citation
}

// A full stop after one of these seldom ends a sentence.
var abbreviations = []string{"mr", "mrs", "ms", "dr", "prof", "st", "mt", "vs", "e.g", "i.e", "fig", "approx", "u.s", "u.k", "al", "cf"}

// splitStatements cuts a text by Unicode's sentence rules. Only a list of sources and lines with no word are left out.
func splitStatements(text string, from sources) []statement {
	var all []statement
	for _, b := range withoutSourceLists(text, blocksOf(text), from) {
		if b.code {
			all = append(all, statement{start: b.start, end: b.end, plain: text[b.start:b.end]})
			continue
		}
		markers := findMarkers(text[b.start:b.end], from)
		first := len(all)
		all = appendSentences(all, text, b, markers)
		attach(all, first, b.start, markers)
	}
	return all
}

func appendSentences(all []statement, text string, b block, markers []marker) []statement {
	// Markers become spaces of the same length, so that they move no sentence boundary and no offset.
	line := text[b.start:b.end]
	if len(markers) > 0 || strings.Contains(line, "\n") {
		blanked := []byte(line)
		for _, m := range markers {
			copy(blanked[m.start:m.end], bytes.Repeat([]byte{' '}, m.end-m.start))
		}
		line = strings.ReplaceAll(strings.ReplaceAll(string(blanked), "\r", " "), "\n", " ")
	}
	first, start := len(all), bulletLength(line)
	offset := start
	for pieces := sentences.FromString(line[offset:]); pieces.Next(); {
		end := offset + pieces.End()
		if end < len(line) && (endsInAbbreviation(pieces.Value(), line[end:]) || isListNumber(line[start:end])) {
			continue
		}
		piece := strings.TrimRightFunc(line[start:end], unicode.IsSpace)
		from, to := b.start+start+len(piece)-len(strings.TrimLeftFunc(piece, unicode.IsSpace)), b.start+start+len(piece)
		switch {
		case hasWord(piece):
			all = append(all, statement{start: from, end: to, plain: tidy(line[from-b.start : to-b.start])})
		case len(all) > first && piece != "":
			all[len(all)-1].end = to
		}
		start = end
	}
	return all
}

// attach gives each marker to the sentence that it stands in or follows. One that opens a line belongs to that line.
func attach(all []statement, first, offset int, markers []marker) {
	if len(all) == 0 {
		return
	}
	at := min(first, len(all)-1)
	for _, m := range markers {
		for at+1 < len(all) && all[at+1].start <= offset+m.start {
			at++
		}
		s := &all[at]
		s.start, s.end = min(s.start, offset+m.start), max(s.end, offset+m.end)
		for _, citation := range m.citations {
			repeated := slices.ContainsFunc(s.citations, func(c Citation) bool {
				return c.Passage == citation.Passage && (c.Passage >= 0 || c.Marker == citation.Marker)
			})
			if !repeated && len(s.citations) < maxCitations {
				s.citations = append(s.citations, citation)
			}
		}
	}
}

func endsInAbbreviation(piece, rest string) bool {
	body, stopped := strings.CutSuffix(piece, ". ")
	if !stopped {
		return false
	}
	word := body[strings.LastIndexAny(body, " (")+1:]
	if len(word) == 1 && word[0] >= 'A' && word[0] <= 'Z' {
		// An initial follows a name or opens one; "vitamin C." follows an ordinary word.
		before := strings.TrimSuffix(body[:len(body)-1], " ")
		previous := before[strings.LastIndexByte(before, ' ')+1:]
		return previous == "" || unicode.IsUpper(rune(previous[0])) || previous == "by" || strings.HasPrefix(rest[1:], ". ")
	}
	return slices.ContainsFunc(abbreviations, func(known string) bool { return strings.EqualFold(known, word) })
}

// isListNumber is true of the "2. " in a list that runs on in one line.
func isListNumber(piece string) bool {
	number, stopped := strings.CutSuffix(strings.TrimSpace(piece), ".")
	return stopped && len(number) <= 2 && number != "" && strings.Trim(number, "0123456789") == ""
}

// bulletLength measures a leading "- ", "3. " or "3、".
func bulletLength(line string) int {
	rest := strings.TrimLeft(line, " \t")
	if first, size := utf8.DecodeRuneInString(rest); strings.ContainsRune("-*+•·", first) && strings.HasPrefix(rest[size:], " ") {
		return len(line) - len(rest) + size
	}
	afterDigits := strings.TrimLeft(rest, "0123456789")
	if digits := len(rest) - len(afterDigits); digits == 1 || digits == 2 {
		for _, mark := range []string{". ", ") ", "、"} {
			if text, ok := strings.CutPrefix(afterDigits, mark); ok && hasWord(text) {
				return len(line) - len(text)
			}
		}
	}
	return 0
}

func hasWord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

// tidy closes the gaps that markers left.
func tidy(text string) string {
	if !strings.Contains(text, "  ") {
		return text
	}
	var b strings.Builder
	for word := range strings.FieldsSeq(text) {
		if first, _ := utf8.DecodeRuneInString(word); b.Len() > 0 && (hasWord(word) && first < utf8.RuneSelf || !strings.ContainsRune(clauseMarks, first)) {
			b.WriteByte(' ')
		}
		b.WriteString(word)
	}
	return b.String()
}
