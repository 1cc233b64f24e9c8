package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/metric"
	"ragauge.dev/ragauge/internal/result"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func reading(text string) ReadCases {
	return func(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
		return dataset.ReadEncoded(dataset.Input{Cases: []dataset.File{dataset.FileOf("cases.jsonl", []byte(text))}}, yield)
	}
}

func questions(word string, count int) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, `{"case_id":"c%d","query":"%s %d?","category":"billing"}`+"\n", i, word, i)
	}
	return lines.String()
}

// finishedRun stores a run of three cases whose hit@5 is 1, 0 and 1, with one cached reply under the run's name.
func finishedRun(t *testing.T, scope *Scope, name string, upload Upload, word string) *Record {
	t.Helper()
	stored, err := scope.PutDataset(t.Context(), upload, reading(questions(word, 3)))
	check(t, err)
	record := &Record{
		Snapshot: stored.snapshot, Started: time.Now(), Plan: Plan{Metrics: []string{"hit@5"}},
		Run: result.Run{Name: name, Attempt: "attempt-" + name, Gate: "release", Dataset: result.Dataset{Name: upload.Name, Digest: stored.Summary.Digest}},
	}
	check(t, scope.CreateRun(t.Context(), record, Inheritance{}))
	for position, value := range []float64{1, 0, 1} {
		answers, err := PackAnswers([]dataset.Output{{Answer: new(word + " answered")}})
		check(t, err)
		scope.Settle(Account{Run: record.ID, Dataset: upload.Name}, Settlement{Position: position, Answers: answers, Key: name, Reply: []byte(word)}, func(error) {})
		check(t, scope.PutResults(t.Context(), record.ID, []Result{{Position: position, Scores: metric.Pack(metric.Score{Value: value, State: metric.Scored})}}))
	}
	record.Result = v1alpha1.RunResult{Phase: v1alpha1.PhaseCompleted, Verdict: v1alpha1.VerdictPassed, Provenance: v1alpha1.Provenance{EndedAt: new(metav1.Now())}}
	check(t, scope.End(t.Context(), record, Ending{}))
	return record
}

func casesOf(t *testing.T, scope *Scope, run string) []result.Case {
	t.Helper()
	var cases []result.Case
	for c, err := range scope.Cases(t.Context(), run) {
		check(t, err)
		cases = append(cases, c)
	}
	return cases
}

func fileHolds(t *testing.T, dir, text string) bool {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		check(t, err)
		if bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

func TestAVersionSaysWhatChangedAndABrokenFileLeavesTheLastGoodOne(t *testing.T) {
	scope := openAt(t, t.TempDir()).Scope("a")
	put := func(text string) (Dataset, error) {
		return scope.PutDataset(t.Context(), Upload{Name: "support"}, reading(text))
	}
	_, err := put(questions("why", 3))
	check(t, err)
	edited := `{"case_id":"c0","query":"why 0?","category":"billing"}` + "\n" + `{"case_id":"c1","query":"how?"}` + "\n" + `{"case_id":"c7","query":"new?"}`
	for range 2 {
		_, err = put(edited)
		check(t, err)
	}
	if _, err := put(edited + "\n{broken"); err == nil {
		t.Fatal("a broken file was stored")
	}
	got, err := scope.Dataset(t.Context(), "support")
	check(t, err)
	if v := got.Versions[0]; len(got.Versions) != 2 || v.Added != 1 || v.Removed != 1 || v.Changed != 1 || v.Digest != got.Summary.Digest {
		t.Errorf("versions are %+v", got.Versions)
	}
}

func TestOneScopeSeesNothingOfAnother(t *testing.T) {
	s := openAt(t, t.TempDir())
	record := finishedRun(t, s.Scope("a"), "run", Upload{Name: "support"}, "why")
	other := s.Scope("b")
	_, byName := other.Run(t.Context(), "run")
	_, byAttempt := other.Scores(t.Context(), record.Attempt)
	_, latest := other.Run(t.Context(), "latest")
	_, snapshot := other.Snapshot(t.Context(), record.Dataset.Digest)
	for _, err := range []error{byName, byAttempt, latest, snapshot, other.EraseRun(t.Context(), "run"), other.EraseDataset(t.Context(), "support")} {
		if !errors.Is(err, result.ErrNotFound) {
			t.Errorf("got %v, want not found", err)
		}
	}
	ours, _ := s.Scope("a").Cached(t.Context(), "run")
	if theirs, _ := other.Cached(t.Context(), "run"); ours.Reply == nil || theirs.Reply != nil {
		t.Errorf("the cached reply is %q in its scope and %q in another", ours.Reply, theirs.Reply)
	}
}

func TestBlindnessSticksToTheSnapshotUntilACaseIsRetired(t *testing.T) {
	scope := openAt(t, t.TempDir()).Scope("a")
	finishedRun(t, scope, "blind", Upload{Name: "blind", Blind: true}, "secret")
	finishedRun(t, scope, "copy", Upload{Name: "open"}, "secret")
	for _, c := range casesOf(t, scope, "copy") {
		if c.Hidden != result.HiddenBlind || c.Case.Query != "" || c.Case.Answer != nil || !strings.HasPrefix(c.Case.ID, "blind-") || len(c.Scores) != 1 {
			t.Errorf("a blind case reads %+v", c)
		}
	}
	for range 2 {
		check(t, scope.Unblind(t.Context(), "blind", 1))
	}
	cases := casesOf(t, scope, "blind")
	retired, err := scope.Retired(t.Context(), "blind", time.Now())
	check(t, err)
	if cases[1].Case.Query != "secret 1?" || cases[0].Hidden == "" || cases[2].Hidden == "" || !cmp.Equal(retired, map[string]bool{"c1": true}) {
		t.Errorf("cases %+v, retired %v", cases, retired)
	}
}

func TestTextExpiresBeforeScoresAndBaselinesStayWhole(t *testing.T) {
	s := openAt(t, t.TempDir())
	scope := s.Scope("a")
	finishedRun(t, scope, "baseline", Upload{Name: "support"}, "kept")
	check(t, scope.SetBaseline(t.Context(), "baseline", "good"))
	finishedRun(t, scope, "old", Upload{Name: "support"}, "fleeting")
	finishedRun(t, scope, "new", Upload{Name: "support"}, "latest")

	check(t, s.Expire(t.Context(), Retention{Text: time.Nanosecond}))
	old, cached := casesOf(t, scope, "old")[0], must(scope.Cached(t.Context(), "old"))
	if old.Hidden != result.HiddenExpired || old.Scores["hit@5"] != 1 || cached.Reply != nil || fileHolds(t, s.dir, "fleeting") {
		t.Errorf("an expired case reads %+v", old)
	}
	check(t, s.Expire(t.Context(), Retention{Text: time.Nanosecond, Scores: time.Nanosecond}))
	runs := must(scope.Runs(t.Context(), result.RunFilter{}))
	if c := casesOf(t, scope, "baseline")[0]; len(runs) != 1 || c.Case.Query != "kept 0?" || *c.Case.Answer != "kept answered" {
		t.Errorf("%d runs are left, and the baseline's case reads %+v", len(runs), c)
	}
}

func TestTheStoreThatARestoreSetAsideExpiresToo(t *testing.T) {
	s := openAt(t, t.TempDir())
	replaced := filepath.Join(s.dir, replacedName)
	check(t, os.WriteFile(replaced, []byte("personal"), 0o600))
	for _, age := range []time.Duration{0, time.Hour, 3 * time.Hour} {
		check(t, os.Chtimes(replaced, time.Time{}, time.Now().Add(-age)))
		check(t, s.Expire(t.Context(), Retention{Text: 2 * time.Hour}))
		if _, err := os.Stat(replaced); (err == nil) != (age < 2*time.Hour) {
			t.Errorf("after %s: %v", age, err)
		}
	}
}

func TestAnExpiredSnapshotIsWholeWhenPutAgain(t *testing.T) {
	s := openAt(t, t.TempDir())
	scope := s.Scope("a")
	finishedRun(t, scope, "old", Upload{Name: "support"}, "first")
	finishedRun(t, scope, "new", Upload{Name: "support"}, "second")
	check(t, s.Expire(t.Context(), Retention{Text: time.Nanosecond}))
	finishedRun(t, scope, "back", Upload{Name: "support"}, "first")
	if query := casesOf(t, scope, "back")[2].Case.Query; query != "first 2?" {
		t.Errorf("the query is %q", query)
	}
}

func TestErasingLeavesNoTraceInTheFile(t *testing.T) {
	for name, erase := range map[string]func(*Store) error{
		"dataset":   func(s *Store) error { return s.Scope("a").EraseDataset(t.Context(), "support") },
		"namespace": func(s *Store) error { return s.EraseScope(t.Context(), "a") },
	} {
		t.Run(name, func(t *testing.T) {
			s := openAt(t, t.TempDir())
			finishedRun(t, s.Scope("a"), "run", Upload{Name: "support"}, "personal")
			finishedRun(t, s.Scope("b"), "run", Upload{Name: "support"}, "neighbour")
			check(t, s.Scope("a").SetBaseline(t.Context(), "run", "good"))
			if err := s.Scope("a").EraseRun(t.Context(), "run"); !errors.Is(err, result.ErrRefused) || !fileHolds(t, s.dir, "personal") {
				t.Fatalf("erasing a baseline gave %v", err)
			}
			check(t, erase(s))
			if fileHolds(t, s.dir, "personal") || casesOf(t, s.Scope("b"), "run")[0].Case.Query != "neighbour 0?" {
				t.Error("the erased text is still there, or another namespace's is gone")
			}
		})
	}
}

func TestARestoreWaitsUntilNobodyHoldsTheStore(t *testing.T) {
	dir := t.TempDir()
	s := openAt(t, dir)
	finishedRun(t, s.Scope("a"), "before", Upload{Name: "support"}, "why")
	var backup bytes.Buffer
	check(t, s.Backup(t.Context(), &backup))
	finishedRun(t, s.Scope("a"), "after", Upload{Name: "support"}, "how")

	for _, bad := range [][]byte{nil, []byte("not a store"), backup.Bytes()[:backup.Len()/2]} {
		if err := Restore(t.Context(), dir, bytes.NewReader(bad)); err == nil {
			t.Errorf("a backup of %d bad bytes was taken", len(bad))
		}
	}
	check(t, Restore(t.Context(), dir, &backup))
	beside := openAt(t, dir)
	if latest := must(beside.Scope("a").Run(t.Context(), "latest")); latest.Name != "after" {
		t.Errorf("the store was replaced while in use")
	}
	check(t, errors.Join(s.Close(), beside.Close()))
	restored := openAt(t, dir).Scope("a")
	if latest := must(restored.Run(t.Context(), "latest")); latest.Name != "before" || len(casesOf(t, restored, "before")) != 3 {
		t.Errorf("after the restore the latest run is %s", latest.Name)
	}
}

func TestAStoreFromANewerVersionIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	s := openAt(t, dir)
	check(t, errors.Join(s.writer.alone(t.Context(), "PRAGMA user_version = 999"), s.Close()))
	before := must(os.ReadFile(filepath.Join(dir, fileName)))
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("got %v", err)
	}
	if !bytes.Equal(before, must(os.ReadFile(filepath.Join(dir, fileName)))) {
		t.Error("the file was changed")
	}
}

func TestAFullStoreSaysSoAndKeepsWhatItHad(t *testing.T) {
	s := openAt(t, t.TempDir())
	scope := s.Scope("a")
	finishedRun(t, scope, "run", Upload{Name: "support"}, "why")
	check(t, s.writer.alone(t.Context(), "PRAGMA max_page_count = 60"))
	if _, err := scope.PutDataset(t.Context(), Upload{Name: "support"}, reading(questions("large", 5000))); !errors.Is(err, ErrFull) || !errors.Is(s.Health(), ErrFull) {
		t.Fatalf("got %v, and health %v", err, s.Health())
	}
	check(t, checkBackup(t.Context(), filepath.Join(s.dir, fileName)))
	if cases := casesOf(t, scope, "run"); len(cases) != 3 || must(scope.Dataset(t.Context(), "support")).Summary.Cases != 3 {
		t.Errorf("the run has %d cases", len(cases))
	}
	check(t, s.writer.alone(t.Context(), "PRAGMA max_page_count = 100000"))
	_, err := scope.PutDataset(t.Context(), Upload{Name: "support"}, reading(questions("large", 5000)))
	check(t, errors.Join(err, s.Health()))
}
