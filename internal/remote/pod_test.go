package remote

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/result"
)

// scripted answers each request with the next step, and repeats the last.
func scripted(t *testing.T, steps ...http.HandlerFunc) (*Pod, *atomic.Int32) {
	t.Helper()
	calls := &atomic.Int32{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor != 2 || r.Header.Get(v1alpha1.TokenHeader) != "secret" {
			t.Errorf("got %s with token %q, want HTTP/2 and the file's token", r.Proto, r.Header.Get(v1alpha1.TokenHeader))
		}
		steps[min(int(calls.Add(1)), len(steps))-1](w, r)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	file := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(file, []byte("secret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	pod, err := NewPod(server.URL, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})), file, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	pod.longestPause = time.Millisecond
	return pod, calls
}

func says(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

func fails(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(Error{Status: status, Message: "no"})
	}
}

func TestPodRidesOutWhatPasses(t *testing.T) {
	for name, trouble := range map[string]http.HandlerFunc{
		"the run is not taken up yet": fails(http.StatusServiceUnavailable),
		"a token refused once":        fails(http.StatusUnauthorized),
		"a proxy's 410":               func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "gone", http.StatusGone) },
		"a broken connection":         func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"a reply cut short":           says(`{"run":"sea`),
		"a redirect":                  func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusTemporaryRedirect) },
	} {
		t.Run(name, func(t *testing.T) {
			pod, calls := scripted(t, trouble, says(`{"run":"search"}`))
			if got, err := pod.Join(t.Context()); err != nil || got.Run != "search" || calls.Load() != 2 {
				t.Errorf("got %q, %v after %d calls, want the second call's answer", got.Run, err, calls.Load())
			}
		})
	}
}

func TestPodRidesOutAReplyThatNeverEnds(t *testing.T) {
	pod, _ := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "{")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}, says(`{"run":"search"}`))
	pod.timeout = time.Second
	if got, err := pod.Join(t.Context()); err != nil || got.Run != "search" {
		t.Errorf("got %q, %v, want the answer that came after it", got.Run, err)
	}
}

func TestPodGivesUpOnWhatLasts(t *testing.T) {
	for status, want := range map[int]int32{http.StatusGone: 1, http.StatusForbidden: 1, http.StatusBadRequest: 1, http.StatusUnauthorized: maxRefusals} {
		pod, calls := scripted(t, fails(status))
		err := pod.Settle(t.Context(), engine.Receipt{})
		if err == nil || calls.Load() != want || errors.Is(err, engine.ErrOver) != (status == http.StatusGone) {
			t.Errorf("status %d: got %v after %d calls, want an error after %d", status, err, calls.Load(), want)
		}
	}
}

func TestPodWaitsUntilItsContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var seen atomic.Int32
	pod, _ := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		if seen.Add(1) == 10*maxRefusals {
			cancel()
		}
		fails(http.StatusServiceUnavailable)(w, r)
	})
	if _, err := pod.Sync(ctx, engine.Report{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestDeliverReadsAgainForEachTry(t *testing.T) {
	var body string
	pod, _ := scripted(t, fails(http.StatusServiceUnavailable), func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		body = string(data)
		fmt.Fprint(w, `{"cases":1}`)
	})
	version, err := pod.Deliver(t.Context(), func(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
		return dataset.Summary{Cases: 1}, yield(&dataset.Case{ID: "a", Query: "q"}, []byte(`{"case_id":"a","query":"q"}`))
	})
	if err != nil || version.Cases != 1 || !strings.Contains(body, `{"case_id":"a","query":"q"}`+"\n\n") {
		t.Errorf("got %+v, %v with body %q", version, err, body)
	}
}

func TestAStreamCutShortIsAnError(t *testing.T) {
	const item = `{"item":{"case":{"case_id":"a"}}}` + "\n"
	for reply, want := range map[string]error{
		item + `{"end":true}`:                    nil,
		item:                                     ErrUnavailable,
		item + `{"item":{"ca`:                    ErrUnavailable,
		item + `{"error":{"ragaugeStatus":404}}`: result.ErrNotFound,
	} {
		pod, _ := scripted(t, says(reply))
		var last error
		cases := 0
		for _, err := range (&Archive{conn: pod.conn}).Cases(t.Context(), "run") {
			if last = err; err == nil {
				cases++
			}
		}
		if cases != 1 || !errors.Is(last, want) {
			t.Errorf("%q: got %d cases and %v, want 1 and %v", reply, cases, last, want)
		}
	}
}
