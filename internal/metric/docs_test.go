package metric

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ragauge.dev/ragauge/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/reference/metrics.md")

// The page's prose is written by hand. Its tables come from the definitions, each between two comments that name it.
func TestTheReferencePageMatchesTheDefinitions(t *testing.T) {
	path := filepath.Join(testkit.Root(t), "docs", "reference", "metrics.md")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	tables := map[string]string{"Causes": causeTable()}
	for _, layer := range Layers {
		tables[string(layer)] = metricTable(layer)
	}
	page := string(data)
	for name, table := range tables {
		start, end := "<!-- generated: "+name+" -->\n", "<!-- end -->"
		before, rest, _ := strings.Cut(page, start)
		_, after, ok := strings.Cut(rest, end)
		if !ok {
			t.Fatalf("the page has no place for %s", name)
		}
		page = before + start + table + end + after
	}
	testkit.Golden(t, path, page, *update)
}

func metricTable(layer Layer) string {
	rows := "| Metric | Per case | Range | Needs | Also not applicable when |\n|---|---|---|---|---|\n"
	for _, e := range registry() {
		if e.Layer == layer {
			rows += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", e.Name, e.Formula, rangeOf(e.Definition), needsOf(e), exceptionsOf(e))
		}
	}
	return rows
}

func rangeOf(d Definition) string {
	text := fmt.Sprintf("%g–%g", d.Min, d.Max)
	if math.IsInf(d.Max, 1) {
		text = "from 0"
	}
	if d.LowerIsBetter {
		text += ", lower is better"
	}
	return text
}

func needsOf(e entry) string {
	short := strings.NewReplacer(inLabels.name, "labels", inResults.name, "results")
	var needs []string
	for _, in := range e.inputs {
		needs = append(needs, short.Replace(in.name))
	}
	if e.Judged {
		needs = append(needs, "a judge")
	}
	return strings.Join(needs, "; ")
}

func exceptionsOf(e entry) string {
	var when []string
	switch {
	case e.normalOnly:
		when = append(when, "the case is ambiguous or unanswerable")
	case e.onDecline == skipDeclined:
		when = append(when, "the answer declines")
	case e.onDecline == worstIfDeclined:
		when = append(when, "the answer rightly declines")
	}
	if e.unless != "" {
		when = append(when, e.unless)
	}
	return strings.Join(when, "; ")
}

func causeTable() string {
	rows := "| Cause | Layer | When |\n|---|---|---|\n"
	for _, c := range causes {
		rows += fmt.Sprintf("| %s | %s | %s |\n", c.cause, c.cause.Layer(), c.cause.Meaning())
	}
	return rows
}
