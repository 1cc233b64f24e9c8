package server_test

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/server/servertest"
)

var (
	readPaths = []string{
		remote.PathStatus, remote.PathRuns, remote.PathRun, remote.PathScores, remote.PathCases, remote.PathBaseline, remote.PathLabels, remote.PathCalibration,
	}
	writePaths = []string{
		remote.PathUnblind, remote.PathSetBaseline, remote.PathAddLabels, remote.PathSaveCalibration, remote.PathEraseRun, remote.PathEraseDataset, remote.PathPush,
	}
	workerPaths = []string{remote.PathJoin, remote.PathSync, remote.PathAdmit, remote.PathSettle}
	allPaths    = slices.Concat(readPaths, writePaths, workerPaths, []string{remote.PathFetched})
)

func TestEachTokenOpensOnlyItsOwnCalls(t *testing.T) {
	t.Parallel()
	m := newTeam(t, servertest.NewAPI(t))
	name := m.namespace.Name
	run, asEditor := m.start("run", 20, nil), m.start("as-editor", 20, &v1alpha1.PodOptions{ServiceAccountName: v1alpha1.EditorAccount})

	set := &v1alpha1.EvalDataset{ObjectMeta: metav1.ObjectMeta{Name: "logs"}, Spec: v1alpha1.EvalDatasetSpec{Source: onVolume}}
	m.Add(t, name, set)
	fetch, err := settings.Fetch(set, "fetch")
	must(t, err)
	// It has a worker's labels, and no EvalRun owns it.
	lookalike := run.worker("lookalike", run.request.Attempt)
	lookalike.OwnerReferences = nil
	m.Add(t, name, fetch, lookalike)

	for _, test := range []struct {
		who, token string
		opens      []string
		otherwise  int
	}{
		{"no token", "", nil, http.StatusUnauthorized},
		{"nonsense", "nonsense", nil, http.StatusUnauthorized},
		{"the editor's token for the API server", m.Token(t, name, v1alpha1.EditorAccount, authenticationv1.TokenRequestSpec{}), nil, http.StatusUnauthorized},
		{"another account", m.token("default"), nil, http.StatusForbidden},
		{"another Job's pod", m.PodToken(t, lookalike), nil, http.StatusForbidden},
		{"the viewer", m.token(v1alpha1.ViewerAccount), readPaths, http.StatusForbidden},
		{"the editor", m.token(v1alpha1.EditorAccount), slices.Concat(readPaths, writePaths), http.StatusForbidden},
		{"a worker", m.PodToken(t, run.job), workerPaths, http.StatusForbidden},
		{"a worker that runs as the editor", m.PodToken(t, asEditor.job), workerPaths, http.StatusForbidden},
		{"a fetch pod", m.PodToken(t, fetch), []string{remote.PathFetched}, http.StatusForbidden},
	} {
		for _, path := range allPaths {
			// A caller who is let in gets as far as the body, which is malformed.
			want := test.otherwise
			if slices.Contains(test.opens, path) {
				want = http.StatusBadRequest
			}
			if got, reply := m.post(test.token, path, strings.NewReader("{")); got != want {
				t.Errorf("%s on %s: got %d %s, want %d", test.who, path, got, reply, want)
			}
		}
	}
}

func TestANamespaceSeesNothingOfAnother(t *testing.T) {
	t.Parallel()
	api := servertest.NewAPI(t)
	a, b := newTeam(t, api), newTeam(t, api)
	theirs := b.finish("search", 40)
	archive, ctx := a.editor(), t.Context()

	if runs, err := archive.Runs(ctx, result.RunFilter{}); err != nil || len(runs) > 0 {
		t.Errorf("listed %d runs, %v; want none", len(runs), err)
	}
	for _, run := range []string{"search", "latest", theirs.request.Attempt} {
		_, runErr := archive.Run(ctx, run)
		_, scoresErr := archive.Scores(ctx, run)
		errs := []error{
			runErr, scoresErr, archive.SetBaseline(ctx, run, "why"), archive.EraseRun(ctx, run), archive.EraseDataset(ctx, "support"),
			archive.AddLabels(ctx, run, []result.Label{{Case: "c1", Metric: "hit@5"}}),
		}
		for _, err := range archive.Cases(ctx, run) {
			errs = append(errs, err)
		}
		for i, err := range errs {
			if !errors.Is(err, result.ErrNotFound) {
				t.Errorf("call %d on %s: got %v, want not found", i, run, err)
			}
		}
	}

	// A Job of A's own run, labelled with B's running attempt.
	target, own := b.start("running", 20, nil), a.start("own", 20, nil)
	job := own.worker("mislabelled", target.request.Attempt)
	a.Add(t, a.namespace.Name, job)
	if status, _ := a.post(a.PodToken(t, job), remote.PathJoin, strings.NewReader("{}")); status != http.StatusGone || target.attempt.Joined() {
		t.Errorf("a pod of another namespace got %d, want %d", status, http.StatusGone)
	}
}

func TestPeopleGetTheLeastAccountThatTheyMayUse(t *testing.T) {
	t.Parallel()
	m := newTeam(t, servertest.NewAPI(t))
	m.finish("search", 40)
	viewer, editorOnly := m.person("val", v1alpha1.ViewerAccount), m.person("ed", v1alpha1.EditorAccount)
	both := m.person("bo", v1alpha1.ViewerAccount, v1alpha1.EditorAccount)

	if _, err := viewer.Open(t.Context(), true); err == nil || !strings.Contains(err.Error(), "ask for the role ragauge-editor") {
		t.Errorf("a viewer who opens for writing got %v", err)
	}
	if _, err := editorOnly.Open(t.Context(), false); err != nil {
		t.Errorf("an editor cannot read: %v", err)
	}
	reading, err := both.Open(t.Context(), false)
	must(t, err)
	if err := reading.SetBaseline(t.Context(), "search", "why"); err == nil || !strings.Contains(err.Error(), "only for the account ragauge-editor") {
		t.Errorf("a write through an archive that was opened for reading got %v", err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat("a", len(p))), nil }

func TestAnEndlessBodyIsRefused(t *testing.T) {
	t.Parallel()
	m := newTeam(t, servertest.NewAPI(t))
	for _, path := range []string{remote.PathRun, remote.PathPush} {
		body := io.MultiReader(strings.NewReader(`{"run":"`), endless{})
		if status, reply := m.post(m.token(v1alpha1.EditorAccount), path, body); status != http.StatusRequestEntityTooLarge {
			t.Errorf("%s: got %d %s", path, status, reply)
		}
	}
}
