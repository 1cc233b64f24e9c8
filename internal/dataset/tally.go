package dataset

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ragauge.dev/ragauge/internal/dataset/table"
	"ragauge.dev/ragauge/internal/dataset/text"
)

const (
	shownExamples = 5
	maxWarnings   = 50
)

// place is a line of one of the tally's files. It is small, since each case has two.
type place struct{ file, line int32 }

// fingerprint stands for an id or a question, whose texts would make memory grow with the set. That two of the largest set's
// meet by chance happens once in ten million readings.
type fingerprint uint64

var fingerprintSeed = maphash.MakeSeed()

func fingerprintOf(text string) fingerprint {
	return fingerprint(maphash.String(fingerprintSeed, text))
}

// tally takes cases in order: it makes their ids unique, counts them and hands them on.
type tally struct {
	in       *Input
	yield    func(*Case, []byte) error
	yieldErr error
	summary  Summary
	problems Problems
	digest   hash.Hash
	records  int
	grades   map[int]int
	files    []string
	ids      map[fingerprint]place
	// repeats counts the cases that share a derived id.
	repeats   map[fingerprint]int
	questions map[fingerprint]place
	// elsewhere maps the questions of the other sets to their file.
	elsewhere map[fingerprint]string
	notes     []*note
}

// note is one warning, with the cases that it concerns.
type note struct {
	text     string
	count    int
	examples []string
}

func newTally(in *Input, elsewhere map[fingerprint]string, yield func(*Case, []byte) error) *tally {
	return &tally{
		in: in, yield: yield, digest: sha256.New(), elsewhere: elsewhere,
		grades: map[int]int{}, ids: map[fingerprint]place{}, repeats: map[fingerprint]int{}, questions: map[fingerprint]place{},
		summary: Summary{Redact: in.Redact, Columns: map[string]string{}, Grades: map[string]int{}, Categories: map[string]int{}, Kinds: map[string]int{}},
	}
}

func (t *tally) where(at place) string {
	if len(t.in.Cases) > 1 {
		return fmt.Sprintf("%s:%d", t.files[at.file], at.line)
	}
	return fmt.Sprintf("line %d", at.line)
}

func (t *tally) note(text string, example func() string) {
	at := slices.IndexFunc(t.notes, func(n *note) bool { return n.text == text })
	if at < 0 {
		if at = len(t.notes); at == maxWarnings {
			return
		}
		t.notes = append(t.notes, &note{text: text})
	}
	n := t.notes[at]
	if n.count++; len(n.examples) < cmp.Or(t.in.Examples, shownExamples) {
		n.examples = append(n.examples, example())
	}
}

// addAll returns false when reading should stop.
func (t *tally) addAll(file string, items []item) bool {
	if len(t.files) == 0 || t.files[len(t.files)-1] != file {
		t.files = append(t.files, file)
	}
	for i := range items {
		if t.records++; t.records > MaxCases {
			t.problems.Add(file, items[i].line, "the set is over the limit of %d cases; split it", MaxCases)
			return false
		}
		if t.add(place{int32(len(t.files) - 1), int32(items[i].line)}, &items[i]); t.yieldErr != nil {
			return false
		}
	}
	return true
}

func (t *tally) add(at place, it *item) {
	for _, fault := range it.faults {
		if _, placed := errors.AsType[*text.Error](fault); !placed {
			fault = text.Errorf(it.line, "%v", fault)
		}
		t.problems.report(t.files[at.file], fault)
	}
	for _, text := range it.notes {
		t.note(text, func() string {
			if at.line == 0 {
				return it.givenID
			}
			return t.where(at)
		})
	}
	if t.claimID(at, it); it.c == nil {
		return
	}
	for _, name := range it.gone {
		t.note("a relevant id or document is gone from the corpus, so no system can find it", func() string {
			return strings.TrimSuffix(fmt.Sprintf("%.60q on %s", name, t.where(at)), " on line 0")
		})
	}
	t.count(at, it.c)
	if t.problems.Count == 0 {
		t.digest.Write(it.encoded)
		t.digest.Write([]byte{'\n'})
		t.yieldErr = t.yield(it.c, it.encoded)
	}
}

// claimID refuses a given id that is taken, and numbers a derived one, since logs ask the same question many times.
func (t *tally) claimID(at place, it *item) {
	if it.givenID != "" {
		if first, taken := t.ids[fingerprintOf(it.givenID)]; taken {
			t.problems.Add(t.files[at.file], it.line, "duplicate id %.60q, first on %s; give each case its own id, or leave ids out with --column case_id=", it.givenID, t.where(first))
			return
		}
		t.ids[fingerprintOf(it.givenID)] = at
		return
	}
	if it.c == nil {
		return
	}
	derived := it.c.ID
	for first := fingerprintOf(derived); t.isCase(it.c.ID); {
		t.repeats[first]++
		it.c.ID = derived + "-" + strconv.Itoa(t.repeats[first]+1)
	}
	if t.ids[fingerprintOf(it.c.ID)] = at; it.c.ID != derived {
		it.encoded, _ = Encode(it.c) // it was encoded once already
	}
}

func (t *tally) isCase(id string) bool {
	_, known := t.ids[fingerprintOf(id)]
	return known
}

func (t *tally) count(at place, c *Case) {
	s := &t.summary
	s.Cases++
	s.Fields |= c.Fields()
	s.Kinds[string(cmp.Or(c.Kind, KindNormal))]++
	if c.Category != "" {
		s.Categories[c.Category]++
	}
	if c.Draft {
		s.Drafts++
	}
	if c.CreatedAt.After(s.Newest) {
		s.Newest = c.CreatedAt
	}
	for _, grade := range c.Relevance {
		t.grades[grade]++
	}
	if c.Query == "" {
		return
	}
	key := fingerprintOf(QuestionKey(c))
	if other, shared := t.elsewhere[key]; shared {
		t.note("a question also occurs in "+other+", so it is not blind", func() string { return t.where(at) })
	}
	if first, asked := t.questions[key]; asked {
		t.note("a duplicate question weighs twice in every mean", func() string { return t.where(at) + " repeats " + t.where(first) })
	} else {
		t.questions[key] = at
	}
}

// addMapping records how a file was read. It fails if --column named a key that no record had.
func (t *tally) addMapping(m *mapping) error {
	s := &t.summary
	s.Shape = cmp.Or(s.Shape, m.shape.name)
	for _, text := range m.notes {
		if !slices.Contains(s.Warnings, text) && len(s.Warnings) < maxWarnings {
			s.Warnings = append(s.Warnings, text)
		}
	}
	for _, c := range m.all() {
		field := strings.TrimSuffix(c.field+"."+c.label, ".")
		switch earlier := s.Columns[field]; {
		case c.rank < 0 && !c.found.Load() && t.problems.Count == 0:
			return m.noSuchColumn(c)
		case field == "":
			if !c.dropped && c.path == nil && len(s.Unknown) < maxWarnings && !slices.Contains(s.Unknown, c.name) {
				s.Unknown = append(s.Unknown, c.name)
			}
		case earlier == "":
			s.Columns[field] = c.name
		case !slices.Contains(strings.Split(earlier, ", "), c.name) && earlier != c.name:
			s.Columns[field] = earlier + ", " + c.name
		}
	}
	return nil
}

func (t *tally) finish(j judged) (Summary, error) {
	if t.yieldErr != nil {
		return Summary{}, t.yieldErr
	}
	switch {
	case t.problems.Count > 0:
	case t.summary.Cases == 0 && t.records > 0:
		t.problems.Add(t.in.Qrels.Name, 0, "no judged query has the id of a case; use the qrels that belong to these queries")
	case t.summary.Cases == 0:
		t.problems.Add(t.in.Cases[0].Name, 0, `the file has no cases; write one a line, such as {"query": "..."}, or one a row under a header`)
	case j.disjoint(t.isCase):
		t.problems.Add(t.in.Ranking.Name, 0, "no ranked query has the id of a judged one; use the ranking that belongs to these judgments")
	}
	s := t.summary
	s.Errorless = !s.Fields.Has(FieldError)
	for grade, count := range t.grades {
		s.Grades[strconv.Itoa(grade)] = count
	}
	for _, n := range t.notes {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s (%d: %s)", n.text, n.count, examples(n.examples, n.count)))
	}
	s.Warnings = append(s.Warnings, lookAlikes(s.Categories)...)
	if t.problems.Count == 0 {
		s.Warnings = append(s.Warnings, j.unmatched(t.isCase)...)
		s.Digest = hex.EncodeToString(t.digest.Sum(nil))
	}
	return s, t.problems.Err()
}

// lookAlikes warns of categories that are one word spelt two ways, since a gate's rule would count only one of them.
func lookAlikes(categories map[string]int) (warnings []string) {
	first := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(categories)) {
		if other, seen := first[table.Normalise(name)]; !seen {
			first[table.Normalise(name)] = name
		} else if len(warnings) < shownExamples {
			warnings = append(warnings, fmt.Sprintf("categories %q and %q are counted apart; if they are one, spell them alike", other, name))
		}
	}
	return warnings
}
