package manual_test

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/test/manual"
)

func TestLinksResolveAndTheReadmeLeadsToEveryPage(t *testing.T) {
	checkout, pages := os.DirFS(testkit.Root(t)), manual.Pages(t)
	anchors, listed := map[string][]string{}, map[string]bool{"README.md": true}
	for _, p := range pages {
		for _, heading := range p.Headings {
			anchors[p.Path] = append(anchors[p.Path], anchorOf(heading))
		}
	}
	for _, p := range pages {
		for _, link := range p.Links {
			to, err := url.Parse(link)
			if err != nil {
				t.Fatalf("%s: %v", p.Path, err)
			}
			if to.IsAbs() {
				continue
			}
			file := p.Path
			if to.Path != "" {
				file = path.Join(path.Dir(p.Path), to.Path)
			}
			if _, err := fs.Stat(checkout, file); err != nil {
				t.Errorf("%s: the link %s names no file", p.Path, link)
			} else if to.Fragment != "" && !slices.Contains(anchors[file], to.Fragment) {
				t.Errorf("%s: the link %s names no heading", p.Path, link)
			}
			listed[file] = listed[file] || p.Path == "README.md"
		}
	}
	for _, p := range pages {
		if !listed[p.Path] {
			t.Errorf("README.md does not link to %s", p.Path)
		}
	}
}

var notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

// anchorOf names a heading as GitHub does.
func anchorOf(heading string) string {
	return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

var checkoutPath = regexp.MustCompile(`(?:^|\s)(?:\./)?((?:api|charts|cmd|config|docs|hack|internal|test)/[\w./*-]*)`)

func TestPathsInTheCheckoutExist(t *testing.T) {
	checkout := os.DirFS(testkit.Root(t))
	for _, p := range manual.Pages(t) {
		for _, code := range slices.Concat(p.Spans, p.Code("sh")) {
			for _, match := range checkoutPath.FindAllStringSubmatch(code, -1) {
				if found, _ := fs.Glob(checkout, strings.TrimRight(match[1], "./")); len(found) == 0 {
					t.Errorf("%s: there is no %s", p.Path, match[1])
				}
			}
		}
	}
}
