package server_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/server/servertest"
)

var (
	onVolume = &v1alpha1.Source{Volume: &v1alpha1.VolumeSource{ClaimName: "data", Path: "cases.jsonl"}}
	byPush   = &v1alpha1.Source{Pushed: &v1alpha1.PushedSource{}}
)

// readAll makes every reading call of an archive.
func readAll(t *testing.T, archive result.Archive) (all []any) {
	ctx := t.Context()
	keep := func(value any, err error) {
		t.Helper()
		must(t, err)
		all = append(all, value)
	}
	keep(archive.Runs(ctx, result.RunFilter{Gate: "release", Limit: 1}))
	keep(archive.Run(ctx, "latest"))
	keep(archive.Scores(ctx, "second"))
	keep(archive.Baseline(ctx, "release", "support"))
	keep(archive.Labels(ctx, "second"))
	for c, err := range archive.Cases(ctx, "second") {
		keep(c, err)
	}
	for c, err := range archive.Cases(ctx, "second", "c7", "c1100") {
		keep(c, err)
	}
	return all
}

func TestTheRemoteArchiveIsTheStore(t *testing.T) {
	t.Parallel()
	m := newTeam(t, servertest.NewAPI(t))
	m.finish("first", 1200)
	m.finish("second", 1200)
	archive := m.editor()
	label := result.Label{Case: "c1", Metric: "hit@5", Value: 1, Labeller: "eve", Time: time.Unix(1e9, 0)}
	must(t, archive.AddLabels(t.Context(), "second", []result.Label{label}))
	must(t, archive.SetBaseline(t.Context(), "second", "a new index"))

	got := readAll(t, archive)
	if diff := cmp.Diff(readAll(t, m.scope()), got); diff != "" {
		t.Errorf("the store and the API differ:\n%.2000s", diff)
	}
	if len(got) != 5+1200+2 || got[3].(result.Run).Name != "second" || !cmp.Equal(got[4], []result.Label{label}) {
		t.Errorf("got %d values, baseline %v and labels %v", len(got), got[3].(result.Run).Name, got[4])
	}
}

func TestErasingWaitsUntilNothingWouldComeBack(t *testing.T) {
	t.Parallel()
	m := newTeam(t, servertest.NewAPI(t))
	first, second := m.finish("first", 40), m.finish("second", 40)
	set := &v1alpha1.EvalDataset{ObjectMeta: metav1.ObjectMeta{Name: "support"}, Spec: v1alpha1.EvalDatasetSpec{Source: onVolume}}
	m.Add(t, m.namespace.Name, set)
	archive, ctx := m.editor(), t.Context()
	refused := func(err error, fix string) {
		t.Helper()
		if !errors.Is(err, result.ErrRefused) || !strings.Contains(err.Error(), fix) {
			t.Errorf("got %v, want a refusal that says %q", err, fix)
		}
	}

	refused(archive.EraseRun(ctx, "latest"), "delete evalrun second")
	must(t, m.Delete(ctx, second.run))
	must(t, archive.EraseRun(ctx, "latest"))
	refused(archive.EraseDataset(ctx, "support"), "delete evaldataset support")
	must(t, m.Delete(ctx, set))
	refused(archive.EraseDataset(ctx, "support"), "delete evalrun first")
	must(t, m.Delete(ctx, first.run))
	must(t, archive.SetBaseline(ctx, "first", "the only run"))
	refused(archive.EraseRun(ctx, "first"), "is a baseline")
	must(t, archive.EraseDataset(ctx, "support"))
	if runs, err := m.scope().Runs(ctx, result.RunFilter{}); err != nil || len(runs) > 0 {
		t.Errorf("%d runs are left, %v", len(runs), err)
	}
}

func TestPush(t *testing.T) {
	t.Parallel()
	m := newTeam(t, servertest.NewAPI(t))
	email := &v1alpha1.Redaction{Builtin: []string{"email"}}
	m.Add(t, m.namespace.Name,
		&v1alpha1.EvalDataset{ObjectMeta: metav1.ObjectMeta{Name: "holdout"}, Spec: v1alpha1.EvalDatasetSpec{Source: byPush, Tier: v1alpha1.TierBlind, Version: "v1", Redact: email}},
		&v1alpha1.EvalDataset{ObjectMeta: metav1.ObjectMeta{Name: "logs"}, Spec: v1alpha1.EvalDatasetSpec{Source: onVolume}})
	archive, ctx := m.editor(), t.Context()
	version, err := archive.Push(ctx, remote.Upload{Dataset: "holdout", Author: "eve"}, cases(3000, email))
	must(t, err)
	snapshot, err := m.scope().Snapshot(ctx, version.Digest)
	must(t, err)
	if version.Cases != 3000 || version.Version != "v1" || version.Author != "eve" || !snapshot.Blind {
		t.Errorf("got %+v, blind %v", version, snapshot.Blind)
	}

	badLastLine := func(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
		summary, _ := cases(2000, email)(yield)
		return summary, errors.New("line 2001 is bad")
	}
	for want, push := range map[string]struct {
		name string
		read remote.Reader
	}{
		"line 2001 is bad":        {"holdout", badLastLine},
		"were not redacted":       {"holdout", cases(5, nil)},
		"there is no EvalDataset": {"missing", cases(20000, nil)},
		"set its source to":       {"logs", cases(5, nil)},
	} {
		if _, err := archive.Push(ctx, remote.Upload{Dataset: push.name}, push.read); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if stored, err := m.scope().Dataset(ctx, "holdout"); err != nil || stored.Summary.Digest != version.Digest || stored.Origin != remote.OriginPush {
		t.Errorf("a refused push changed the dataset: %+v, %v", stored, err)
	}
}

func TestAFetchPodStoresOnlyItsOwnDataset(t *testing.T) {
	t.Parallel()
	m := newTeam(t, servertest.NewAPI(t))
	set := &v1alpha1.EvalDataset{ObjectMeta: metav1.ObjectMeta{Name: "logs"}, Spec: v1alpha1.EvalDatasetSpec{Source: onVolume, Owner: "search"}}
	m.Add(t, m.namespace.Name, set)
	job, err := settings.Fetch(set, "logs-1")
	must(t, err)
	m.Add(t, m.namespace.Name, job)
	pod := m.pod(job, io.Discard)
	_, err = pod.Deliver(t.Context(), cases(30, nil))
	must(t, err)
	stored, err := m.scope().Dataset(t.Context(), "logs")
	if err != nil || stored.Origin != "logs-1" || stored.Summary.Cases != 30 || stored.Versions[0].Author != "search" {
		t.Errorf("got %+v, %v", stored, err)
	}

	must(t, m.Delete(t.Context(), set))
	m.Add(t, m.namespace.Name, &v1alpha1.EvalDataset{ObjectMeta: metav1.ObjectMeta{Name: "logs"}, Spec: set.Spec})
	if _, err := pod.Deliver(t.Context(), cases(5, nil)); !errors.Is(err, engine.ErrOver) {
		t.Errorf("an upload for a namesake got %v", err)
	}
}
