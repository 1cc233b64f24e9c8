//go:build e2e

package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"ragauge.dev/ragauge/internal/testkit/standin"
	"ragauge.dev/ragauge/test/manual"
)

// The commands in this file need root, and no cluster of ours. They would starve other tests, so none is parallel.

func TestTheDemoByTheReadme(t *testing.T) {
	r := manual.NewReader(t, "MINICLUSTER_DIR="+filepath.Join(os.Getenv("MINICLUSTER_DIR"), "demo"))
	defer r.Run("make demo-down")
	// No test can run `make test`, of which it would be a part or a repeat.
	output := r.Run(manual.Find(t, "README.md", "make demo").Take(t, "make test", "make --dry-run test"))
	namespace{T: t}.contains(output, "throw-away cluster (minicluster)", "Passed", "Failed", "RagaugeDrift")
}

// The peers are left out and the sizes are tiny, so this shows that the benchmark runs, and nothing of its figures.
func TestTheBenchmarkByTheManual(t *testing.T) {
	n, r := namespace{T: t}, manual.NewReader(t)
	socket := filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", socket)
	n.must(err)
	model := &httptest.Server{Listener: listener, Config: &http.Server{Handler: standin.Handler(standin.Options{})}}
	model.Start()
	defer model.Close()
	r.Move("chat.sock", socket)
	r.Move("cases.jsonl", n.writeFile("cases.jsonl", toyCases(2)))
	r.Move("hack/bench/run", "hack/bench/run -tools ragauge -cases 20 -counted-cases 20 -queries 20 -repeats 1 -latency 1ms")
	r.Move("hack/bench/run wide", "hack/bench/run wide")
	r.Move("-sizes 1000,10000", "-sizes 20,40")
	r.Follow(manual.Read(t, "docs/performance.md").In(manual.Cluster)...)
}
