// Package monitoring runs a real Prometheus and a real Alertmanager, for tests.
package monitoring

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

const patience = time.Minute

// Program returns the first of these programs that is on PATH. With none the test is skipped, but fails in CI.
func Program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		tb.Fatalf("CI needs %s on PATH", names[0])
	}
	tb.Skipf("%s is not on PATH", names[0])
	return ""
}

// Serve runs a program until the test ends, and waits for a URL of it to answer 200. A failed test shows the program's output.
func Serve(tb testing.TB, readyURL, program string, args ...string) {
	tb.Helper()
	log, err := os.Create(filepath.Join(tb.TempDir(), "log"))
	if err != nil {
		tb.Fatal(err)
	}
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		tb.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_, _ = command.Wait(), log.Close()
		close(ended)
	}()
	tb.Cleanup(func() {
		_ = command.Process.Kill()
		<-ended
		if output, _ := os.ReadFile(log.Name()); tb.Failed() {
			tb.Logf("%s wrote:\n%s", program, output[max(0, len(output)-2000):])
		}
	})
	for deadline := time.After(patience); ; {
		if _, err = Get(readyURL); err == nil {
			return
		}
		select {
		case <-ended:
			tb.Fatalf("%s ended: %v", program, command.ProcessState)
		case <-deadline:
			tb.Fatalf("%s did not start: %v", program, err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Get returns the body of a 200 reply.
func Get(url string) ([]byte, error) { return call(http.MethodGet, url) }

func call(method, url string) ([]byte, error) {
	request, err := http.NewRequest(method, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %s", method, url, response.Status, body)
	}
	return body, err
}

func getJSON(tb testing.TB, url string, into any) {
	tb.Helper()
	body, err := Get(url)
	if err == nil {
		err = json.Unmarshal(body, into)
	}
	if err != nil {
		tb.Fatal(err)
	}
}

func writeConfig(tb testing.TB, text string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}
