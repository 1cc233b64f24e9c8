package manual

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestABlockThatNoTestTookIsReportedByOneSuite(t *testing.T) {
	p := parsePage("docs/new.md", []byte(strings.ReplaceAll(`'''sh
ragauge version
'''
'''toml
key = 1
'''
'''
a ──▶ b
'''

    indented code

'''sh
kubectl get evalruns
'''
1. In a list:
   '''yaml
   apiVersion: argoproj.io/v1alpha1
   '''
`, "'", "`")))
	p.Blocks[0].Take(t)
	var left []string
	for _, suite := range []Suite{Laptop, Cluster, Controllers} {
		for _, b := range untaken([]Page{p}, suite) {
			left = append(left, b.Place+" "+suite.Target)
		}
	}
	want := []string{"docs/new.md:5 make test", "docs/new.md:11 make test", "docs/new.md:14 make e2e", "docs/new.md:18 make e2e-controllers"}
	if diff := cmp.Diff(want, left); diff != "" {
		t.Error(diff)
	}
}
