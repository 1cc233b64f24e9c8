package testkit

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Golden holds a text against a file, or with update rewrites the file.
func Golden(tb testing.TB, path, got string, update bool) {
	tb.Helper()
	if update {
		Must(tb, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	Must(tb, err)
	if diff := cmp.Diff(string(want), got); diff != "" {
		tb.Errorf("%s differs (-file +got); if that is meant, run this test with -update:\n%s", path, diff)
	}
}
