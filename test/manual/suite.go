package manual

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// Suite is a make target's tests. Every block belongs to one, which fails unless one of its tests takes the block.
type Suite struct {
	Target string
	// pattern is the target's -test.run, when it runs the whole suite.
	pattern string
}

// The suites.
var (
	Laptop      = Suite{Target: "make test"}
	Cluster     = Suite{Target: "make e2e"}
	Controllers = Suite{Target: "make e2e-controllers", pattern: "^TestWith[A-Z]"}
)

var (
	needsControllers = regexp.MustCompile(`^docs/rollouts/(argo|flagger|flux)|fluxcd\.io/|argoproj\.io/`)
	needsCluster     = regexp.MustCompile(`^docs/(alerts|install|schedules)\.md|kubectl |ragauge (submit|doctor|operator|dataset push) |ragauge .* -n `)
	needsRoot        = regexp.MustCompile(`make demo|hack/bench/`)
)

// suiteOf tells by a block's page and text what it needs.
func suiteOf(path, text string) Suite {
	switch subject := path + "\n" + text; {
	case needsControllers.MatchString(subject):
		return Controllers
	case needsCluster.MatchString(subject) || needsRoot.MatchString(subject):
		return Cluster
	}
	return Laptop
}

// taken holds the places of the blocks that tests have taken.
var taken sync.Map

// Take returns the text for a test to run, after replacing pairs of old and new text. Each old text must occur.
func (b Block) Take(tb testing.TB, replace ...string) string {
	tb.Helper()
	taken.Store(b.Place, true)
	for i := 0; i < len(replace); i += 2 {
		if !strings.Contains(b.text, replace[i]) {
			tb.Fatalf("%s no longer holds %q", b.Place, replace[i])
		}
	}
	return strings.NewReplacer(replace...).Replace(b.text)
}

// Main runs a package's tests and returns the exit code. If they were the whole of one of these suites, it also fails on
// each block of that suite which no test took.
func Main(m *testing.M, checkout string, suites ...Suite) int {
	code := m.Run()
	option := func(name string) string { return flag.Lookup("test." + name).Value.String() }
	if code != 0 || option("skip") != "" || option("list") != "" {
		return code
	}
	all, err := readPages(os.DirFS(checkout))
	if err != nil {
		fmt.Println("FAIL:", err)
		return 1
	}
	for _, suite := range suites {
		if suite.pattern != option("run") {
			continue
		}
		for _, b := range untaken(all, suite) {
			fmt.Printf("FAIL: no test of `%s` runs %s:\n%s\n", suite.Target, b.Place, b.text)
			code = 1
		}
	}
	return code
}

func untaken(all []Page, suite Suite) (left []Block) {
	for _, p := range all {
		for _, b := range p.In(suite) {
			isDrawing := b.Language == "" && strings.Contains(b.text, "──")
			if _, ran := taken.Load(b.Place); !ran && !isDrawing {
				left = append(left, b)
			}
		}
	}
	return left
}
