package manual_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"ragauge.dev/ragauge/internal/cli"
	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/test/manual"
)

// TestMain puts this binary on PATH as ragauge.
func TestMain(m *testing.M) {
	testscript.Main(suite{m}, map[string]func(){
		"ragauge": func() { os.Exit(cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr)) },
	})
}

type suite struct{ m *testing.M }

func (s suite) Run() int { return manual.Main(s.m, "../..", manual.Laptop) }

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(testkit.Root(t), path))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}
