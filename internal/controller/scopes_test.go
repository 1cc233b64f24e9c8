package controller

import (
	"bytes"
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"ragauge.dev/ragauge/api/v1alpha1"
	cases "ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/store"
)

// answers holds a UID or an error for each namespace. The one called landmark stands for the cluster.
type answers map[string]any

func (a answers) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return errors.ErrUnsupported
}

func (a answers) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	switch answer := a[key.Name].(type) {
	case string:
		object.SetUID(types.UID(answer))
		return nil
	case error:
		return answer
	default:
		return apierrors.NewNotFound(corev1.Resource("namespaces"), key.Name)
	}
}

func startScopes(t *testing.T, dir string, cluster answers) *scopes {
	t.Helper()
	opened, err := store.Open(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { _ = opened.Close() })
	s, err := openScopes(t.Context(), opened, "landmark", cluster)
	must(t, err)
	return s
}

func scopeOf(t *testing.T, s *scopes, namespace string) *store.Scope {
	t.Helper()
	s.byObject.Clear()
	id, err := s.of(t.Context(), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}})
	must(t, err)
	return s.store.Scope(id)
}

// withCases returns the scopes of a store in which the namespace "team" has a dataset.
func withCases(t *testing.T, dir string, cluster answers) *scopes {
	t.Helper()
	s := startScopes(t, dir, cluster)
	_, err := scopeOf(t, s, "team").PutDataset(t.Context(), store.Upload{Name: "cases"}, func(yield func(*cases.Case, []byte) error) (cases.Summary, error) {
		return cases.ReadEncoded(cases.Input{Cases: []cases.File{cases.FileOf("cases.jsonl", []byte(recorded(2, 2)))}}, yield)
	})
	must(t, err)
	return s
}

func hasCases(t *testing.T, scope *store.Scope) bool {
	_, err := scope.Dataset(t.Context(), "cases")
	return err == nil
}

func TestDataIsErasedOnlyWhenItsNamespaceIsKnownToBeGone(t *testing.T) {
	resource := corev1.Resource("namespaces")
	for _, c := range []struct {
		name           string
		landmark, team any
		erased         bool
	}{
		{"it is still there", "one", "first", false},
		{"it was deleted", "one", nil, true},
		{"another has its name", "one", "second", true},
		{"it may not be read", "one", apierrors.NewForbidden(resource, "team", errors.New("no")), false},
		{"the API server is down", "one", errors.New("connection refused"), false},
		{"a proxy answers 404", "one", apierrors.NewGenericServerResponse(404, "get", resource, "team", "", 0, true), false},
		{"everything answers 404", nil, nil, false},
		{"another cluster answers", "two", "second", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := answers{"landmark": "one", "team": "first"}
			s := withCases(t, t.TempDir(), cluster)
			cluster["landmark"], cluster["team"] = c.landmark, c.team
			_ = s.sweep(t.Context())
			if hasCases(t, s.store.Scope("first")) == c.erased {
				t.Errorf("want erased to be %v", c.erased)
			}
		})
	}
}

func TestWhoSeesTheDataOfARestoredOrMovedStore(t *testing.T) {
	for _, c := range []struct {
		name string
		// atStart is the cluster when the operator starts. "team" and "other" exist soon afterwards, if not then.
		atStart      answers
		moved        bool
		adopt        []string
		team, others bool
	}{
		{name: "the same namespace", atStart: answers{"landmark": "one", "team": "first"}, team: true},
		{name: "its namesake in a rebuilt cluster", atStart: answers{"landmark": "two", "team": "second"}, team: true},
		{name: "its namesake where the volume moved to", atStart: answers{"landmark": "two", "team": "second"}, moved: true, team: true},
		{name: "not a namesake that comes later", atStart: answers{"landmark": "two"}},
		{name: "not a namesake in the same cluster", atStart: answers{"landmark": "one", "team": "second"}},
		{name: "a namesake in the same cluster that adopts it", atStart: answers{"landmark": "one", "team": "second"}, adopt: []string{"team"}, team: true},
		{name: "a later namesake that adopts it", atStart: answers{"landmark": "two"}, adopt: []string{"team"}, team: true},
		{name: "another name that adopts it", atStart: answers{"landmark": "two", "team": "second"}, adopt: []string{"other=team"}, others: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			var backup bytes.Buffer
			before := withCases(t, dir, answers{"landmark": "one", "team": "first"}).store
			must(t, errors.Join(before.Backup(t.Context(), &backup), before.Close()))
			if !c.moved {
				_, err := store.RestoreFor(t.Context(), dir, &backup, c.adopt)
				must(t, err)
			}
			s := startScopes(t, dir, c.atStart)
			if c.atStart["other"] = "third"; c.atStart["team"] == nil {
				c.atStart["team"] = "second"
			}
			for range 2 {
				must(t, s.sweep(t.Context()))
				if team, other := hasCases(t, scopeOf(t, s, "team")), hasCases(t, scopeOf(t, s, "other")); team != c.team || other != c.others {
					t.Errorf("team sees it: %v; other: %v", team, other)
				}
				must(t, s.store.Close())
				s = startScopes(t, dir, c.atStart)
			}

			// An offer is good once, and the data goes with the namespace that took it.
			c.atStart["team"], c.atStart["other"] = "fourth", "fifth"
			if hasCases(t, scopeOf(t, s, "team")) || hasCases(t, scopeOf(t, s, "other")) {
				t.Error("the next namespace of that name sees it too")
			}
			must(t, s.sweep(t.Context()))
			if hasCases(t, s.store.Scope("first")) == (c.team || c.others) {
				t.Error("want the data erased if, and only if, a namespace that had it was deleted")
			}
		})
	}
}

func TestARebuiltClusterGatesAgainstTheRestoredBaseline(t *testing.T) {
	c := newCluster(t)
	setUp := func(hits int) {
		c.createDataset("cases", 120, hits)
		c.create("QualityGate", "release", `spec: {rules: [{metric: hit@1, maxDrop: 0.05}]}`)
	}
	setUp(110)
	c.create("EvalRun", "golden", gatedRun)
	c.work("golden")
	var backup bytes.Buffer
	must(t, c.options.Store.Backup(t.Context(), &backup))
	c.stop()

	// This API server cannot finish deleting a namespace, so the team's has another name.
	rebuilt := newClusterAlone(t)
	_, err := store.RestoreFor(t.Context(), rebuilt.dir, &backup, []string{rebuilt.namespace.Name + "=" + c.namespace.Name})
	must(t, err)
	rebuilt.restart()
	c = rebuilt
	setUp(60)
	c.create("EvalRun", "worse", gatedRun)
	if s := c.work("worse").Status; s.Verdict != v1alpha1.VerdictFailed || s.Provenance.Baseline != "golden" {
		t.Errorf("got %s against %q: %s", s.Verdict, s.Provenance.Baseline, s.Message)
	}
}
