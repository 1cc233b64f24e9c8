package manual

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"ragauge.dev/ragauge/internal/testkit"
)

// Reader does what a page says, in one shell:
//
//   - It runs each sh block. A command must exit 0, unless its comment starts with "exits N".
//   - It saves a yaml block whose first line is "# PATH.yaml".
//   - It looks for each line of a text block in the output of the sh block before it. "…" stands for any text.
type Reader struct {
	// Instead holds what to do in place of a program, by its name.
	Instead map[string]interp.ExecHandlerFunc

	t      *testing.T
	shell  *interp.Runner
	output bytes.Buffer
	// env is what the shell started with, but for HOME.
	env []string
	// moved holds this test's own address or name for those in the pages.
	moved map[string]string
}

// NewReader starts in a folder with the checkout's samples. No key, proxy or kubeconfig of the user's gets in, but by env.
func NewReader(t *testing.T, env ...string) *Reader {
	t.Helper()
	bin := t.TempDir()
	r := newReader(t, append([]string{"GOBIN=" + bin, "PATH=" + bin + ":" + os.Getenv("PATH"), "KUBECONFIG=" + os.DevNull}, env...))
	for _, folder := range []string{"config/samples", "docs/examples"} {
		r.must(os.CopyFS(r.Path(folder), os.DirFS(filepath.Join(testkit.Root(t), folder))))
	}
	return r
}

// Copy returns a reader with a new shell, in a copy of the folder.
func (r *Reader) Copy(t *testing.T) *Reader {
	t.Helper()
	next := newReader(t, r.env)
	maps.Copy(next.moved, r.moved)
	next.must(os.CopyFS(next.shell.Dir, os.DirFS(r.shell.Dir)))
	return next
}

func newReader(t *testing.T, env []string) *Reader {
	r := &Reader{t: t, env: env, moved: map[string]string{}}
	var err error
	r.shell, err = interp.New(interp.Dir(t.TempDir()), interp.StdIO(nil, &r.output, &r.output), interp.ExecHandlers(r.helped),
		interp.Env(expand.ListEnviron(slices.Concat(env, []string{"HOME=" + t.TempDir(), "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")})...)))
	r.must(err)
	return r
}

func (r *Reader) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Path returns a path in the shell's present folder.
func (r *Reader) Path(name string) string { return filepath.Join(r.shell.Dir, name) }

// Move replaces a text in all later commands and files.
func (r *Reader) Move(from, to string) { r.moved[from] = to }

func (r *Reader) adapt(text string) string {
	var pairs []string
	// A replacer takes the first pair that fits, so a text must come before those that it starts with.
	for _, from := range slices.Backward(slices.Sorted(maps.Keys(r.moved))) {
		pairs = append(pairs, from, r.moved[from])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Write saves a file.
func (r *Reader) Write(name, text string) {
	r.t.Helper()
	r.must(os.WriteFile(r.Path(name), []byte(r.adapt(text)), 0o600))
}

var (
	fileComment = regexp.MustCompile(`^# (\S+\.yaml)\n`)
	exitComment = regexp.MustCompile(`^ exits (\d)`)
)

// Follow takes the blocks that are commands, named files or output, and leaves the others.
func (r *Reader) Follow(blocks ...Block) {
	r.t.Helper()
	for _, b := range blocks {
		switch file := fileComment.FindStringSubmatch(b.text); {
		case b.Language == "sh":
			r.Run(b.Take(r.t))
		case b.Language == "yaml" && file != nil:
			r.Write(file[1], b.Take(r.t))
		case b.Language == "text":
			r.expect(b)
		}
	}
}

// Run runs a script and returns what it printed.
func (r *Reader) Run(script string) string {
	r.t.Helper()
	r.output.Reset()
	for _, statement := range ParseShell(r.t, script).Stmts {
		r.run(statement)
	}
	return r.output.String()
}

func (r *Reader) run(statement *syntax.Stmt) {
	r.t.Helper()
	var want interp.ExitStatus
	for _, comment := range statement.Comments {
		if match := exitComment.FindStringSubmatch(comment.Text); match != nil {
			want = interp.ExitStatus(match[1][0] - '0')
		}
	}
	// The next command needs the address of a server, so its start is waited for.
	statement.Background = false
	command := r.adapt(PrintShell(statement))
	err := r.shell.Run(r.t.Context(), ParseShell(r.t, command).Stmts[0])
	got, exited := errors.AsType[interp.ExitStatus](err)
	if (!exited && err != nil) || got != want {
		r.t.Fatalf("%s\ngot %v, want exit status %d:\n%s", command, err, want, &r.output)
	}
}

func (r *Reader) expect(b Block) {
	r.t.Helper()
	for line := range strings.Lines(b.Take(r.t)) {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(strings.Fields(line), " ")), "…", ".*")
		if pattern != "" && !regexp.MustCompile(`(?m)^ *`+strings.ReplaceAll(pattern, " ", " +")+` *$`).Match(r.output.Bytes()) {
			r.t.Fatalf("%s shows a line that was not printed:\n%s\nThe output:\n%s", b.Place, line, &r.output)
		}
	}
}

// ParseShell keeps a script's comments.
func ParseShell(tb testing.TB, script string) *syntax.File {
	tb.Helper()
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(script), "")
	if err != nil {
		tb.Fatalf("%v, in:\n%s", err, script)
	}
	return file
}

// PrintShell is the reverse of ParseShell.
func PrintShell(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, node) // a Builder takes every write
	return text.String()
}
