package alert

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"

	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/test/monitoring"
)

func newPusher(t *testing.T, w world, options Options) *pusher {
	t.Helper()
	p := &pusher{observe: w.observe, log: logr.Discard()}
	if err := p.configure(options); err != nil {
		t.Fatal(err)
	}
	return p
}

func mustPush(t *testing.T, p *pusher) {
	t.Helper()
	if err := p.push(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func startAlertmanager(t *testing.T) monitoring.Alertmanager {
	t.Helper()
	return monitoring.StartAlertmanager(t, testkit.FreeAddress(t))
}

func TestAlertReachesEveryReplicaAndResolvesAfterARestart(t *testing.T) {
	t.Parallel()
	replicas := []monitoring.Alertmanager{startAlertmanager(t), startAlertmanager(t)}
	options := Options{
		Alertmanagers: []string{replicas[0].URL(), "dns+" + replicas[1].URL()}, Labels: map[string]string{"cluster": "east"}, Dir: t.TempDir(),
	}
	w := newWorld(time.Now())
	w.drifts()
	mustPush(t, newPusher(t, w, options))
	for _, replica := range replicas {
		alerts := replica.Alerts(t, `alertname="RagaugeDrift"`, `cluster="east"`, `gate="production"`, `severity="critical"`)
		if len(alerts) != 1 || alerts[0].Status.State != "active" || !strings.Contains(alerts[0].Annotations["description"], "0.84 to 0.71") {
			t.Fatalf("%s lists %+v", replica, alerts)
		}
		if left := time.Until(alerts[0].EndsAt); left < hold-time.Hour {
			t.Errorf("the alert would resolve by itself %s after the operator died", left)
		}
	}

	gateDeleted := world{snapshot: &snapshot{now: time.Now()}}
	mustPush(t, newPusher(t, gateDeleted, options))
	for _, replica := range replicas {
		if alerts := replica.Alerts(t, `alertname="RagaugeDrift"`); len(alerts) > 0 {
			t.Errorf("%s still lists %+v", replica, alerts)
		}
	}
}

func TestAbsenceAlertIsDeliveredOnlyOnceTheOperatorIsSilent(t *testing.T) {
	t.Parallel()
	replica := startAlertmanager(t)
	state := func() string {
		alerts := replica.Alerts(t, `alertname="RagaugeOperatorAbsent"`)
		if len(alerts) != 1 {
			t.Fatalf("got %+v", alerts)
		}
		return alerts[0].Status.State
	}
	w := newWorld(time.Now())
	p := newPusher(t, w, Options{Alertmanagers: []string{replica.URL()}})
	mustPush(t, p)
	first := replica.Silences(t)
	if len(first) != 1 || first[0].EndsAt.Sub(w.now).Round(time.Second) != 6*time.Minute || state() != "suppressed" {
		t.Fatalf("want the alert behind one silence of 6 minutes, got %+v", first)
	}
	replica.Expire(t, first[0])
	for deadline := time.Now().Add(time.Minute); state() != "active"; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the alert stayed silenced")
		}
	}

	for range 3 {
		w.now, p.sentAt = time.Now(), time.Time{}
		mustPush(t, p)
		if got := state(); got != "suppressed" {
			t.Fatalf("with a living operator the alert is %s", got)
		}
	}
	if silences := replica.Silences(t); len(silences) != 2 {
		t.Errorf("want the ended silence and one that is renewed, got %+v", silences)
	}
}

func TestOneBrokenReplicaHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	broken := httptest.NewServer(http.NotFoundHandler())
	defer broken.Close()
	healthy, w := startAlertmanager(t), newWorld(time.Now())
	w.drifts()
	var heard error
	p := newPusher(t, w, Options{
		Alertmanagers: []string{strings.Replace(broken.URL, "//", "//ops:canary-4411@", 1), healthy.URL()},
		OnPush:        func(err error) { heard = err },
	})
	err := p.push(t.Context())
	if err == nil || heard == nil || !strings.Contains(err.Error(), "404") || strings.Contains(err.Error(), "canary-4411") {
		t.Errorf("want the status and no password, got %v (OnPush heard %v)", err, heard)
	}
	if alerts := healthy.Alerts(t, `alertname="RagaugeDrift"`); len(alerts) != 1 {
		t.Errorf("the healthy replica lists %+v", alerts)
	}
}

func TestResolutionIsKeptUntilDelivered(t *testing.T) {
	l, _ := openLedger("")
	alert := postedAlert{Labels: map[string]string{"alertname": "A"}, StartsAt: noon, EndsAt: noon.Add(hold)}
	if !l.update([]postedAlert{alert}, noon) {
		t.Error("a new alert is no news")
	}
	alert.StartsAt = noon.Add(time.Hour)
	if l.update([]postedAlert{alert}, alert.StartsAt) || !l.alerts()[0].StartsAt.Equal(noon) {
		t.Errorf("an alert that goes on is news, or has a new start: %+v", l.alerts())
	}
	if !l.update(nil, noon.Add(2*time.Hour)) {
		t.Error("a resolution is no news")
	}
	later := noon.Add(5 * time.Hour)
	if l.update(nil, later) || len(l.alerts()) != 1 {
		t.Errorf("an undelivered resolution is news again, or forgotten: %+v", l.alerts())
	}
	if l.delivered(later); len(l.alerts()) != 0 {
		t.Errorf("a delivered resolution is kept: %+v", l.alerts())
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]Options{
		"--alertmanager number 1: not a URL": {Alertmanagers: []string{"alertmanager:9093"}},
		"--alert-label my-cluster=east":      {Labels: map[string]string{"my-cluster": "east"}},
	} {
		if err := new(pusher).configure(options); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
