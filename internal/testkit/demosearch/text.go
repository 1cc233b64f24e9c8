package demosearch

import (
	"strings"
	"sync"
	"unicode"
)

var stopWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a about an and any are as at be been by can could did do does for from get happen happens has have how i if in into is it its
		many me much my of on one or our s should so t that the their them then there these they this to us was we what when where which who why will with would you your`) {
		set[word] = true
	}
	return set
})

// terms are a text's words in lower case, less stop words and common endings. Each Chinese character is a term.
func terms(text string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		switch {
		case unicode.Is(unicode.Han, r):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	var words []string
	for word := range strings.FieldsSeq(spaced.String()) {
		if !stopWords()[word] {
			words = append(words, stem(word))
		}
	}
	return words
}

// countWords takes each Chinese character for a word, since no space parts them.
func countWords(text string) int {
	count := 0
	for field := range strings.FieldsSeq(text) {
		characters := 0
		for _, r := range field {
			if unicode.Is(unicode.Han, r) {
				characters++
			}
		}
		count += max(characters, 1)
	}
	return count
}

func stem(word string) string {
	const shortest = 3
	for _, ending := range []string{"s", "ing", "ed", "e"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= shortest && !strings.HasSuffix(word, "ss") {
			word = rest
		}
	}
	return word
}

var sentenceEnds = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(". ", ".\n", "? ", "?\n", "! ", "!\n", "。", "。\n", "？", "？\n", "！", "！\n")
})

func sentences(text string) []string {
	var all []string
	for line := range strings.Lines(sentenceEnds().Replace(text)) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, line)
		}
	}
	return all
}
