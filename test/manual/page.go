// Package manual reads the manual's pages and follows them, so that tests hold every page against the product.
package manual

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"ragauge.dev/ragauge/internal/testkit"
)

// Page is what can be checked of a Markdown file.
type Page struct {
	// Path starts at the checkout, and has forward slashes.
	Path   string
	Blocks []Block
	// Spans are the pieces of code within sentences and tables.
	Spans           []string
	Links, Headings []string
}

// Block is a piece of code that stands apart from the text.
type Block struct {
	// Place is the page's path and the line.
	Place, Language string
	Suite           Suite
	text            string
}

var (
	reading sync.Mutex
	pages   []Page
)

// Pages returns the README, the changelog and all of docs/.
func Pages(tb testing.TB) []Page {
	tb.Helper()
	reading.Lock()
	defer reading.Unlock()
	if pages == nil {
		var err error
		if pages, err = readPages(os.DirFS(testkit.Root(tb))); err != nil {
			tb.Fatal(err)
		}
	}
	return pages
}

// Read returns one page.
func Read(tb testing.TB, path string) Page {
	tb.Helper()
	for _, p := range Pages(tb) {
		if p.Path == path {
			return p
		}
	}
	tb.Fatalf("the manual has no page %s", path)
	return Page{}
}

// Find returns the one block on a page that holds some text.
func Find(tb testing.TB, path, holding string) Block {
	tb.Helper()
	var found []Block
	for _, b := range Read(tb, path).Blocks {
		if strings.Contains(b.text, holding) {
			found = append(found, b)
		}
	}
	if len(found) != 1 {
		tb.Fatalf("%s has %d blocks with %q, want one", path, len(found), holding)
	}
	return found[0]
}

// In returns the page's blocks that a suite has to run.
func (p Page) In(suite Suite) []Block {
	var blocks []Block
	for _, b := range p.Blocks {
		if b.Suite == suite {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// Code returns the text of the page's blocks in one language, for checks that do not run them.
func (p Page) Code(language string) []string {
	var texts []string
	for _, b := range p.Blocks {
		if b.Language == language {
			texts = append(texts, b.text)
		}
	}
	return texts
}

func readPages(checkout fs.FS) ([]Page, error) {
	paths := []string{"README.md", "CHANGELOG.md"}
	err := fs.WalkDir(checkout, "docs", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var all []Page
	for _, path := range paths {
		source, err := fs.ReadFile(checkout, path)
		if err != nil {
			return nil, err
		}
		all = append(all, parsePage(path, source))
	}
	return all, nil
}

func parsePage(path string, source []byte) Page {
	p := Page{Path: path}
	addBlock := func(lines *text.Segments, language []byte) {
		if lines.Len() > 0 {
			code, line := string(lines.Value(source)), bytes.Count(source[:lines.At(0).Start], []byte("\n"))+1
			p.Blocks = append(p.Blocks, Block{fmt.Sprintf("%s:%d", path, line), string(language), suiteOf(path, code), code})
		}
	}
	walk(goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source)), func(node ast.Node) {
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			addBlock(node.Lines(), node.Language(source))
		case *ast.CodeBlock:
			addBlock(node.Lines(), nil)
		case *ast.CodeSpan:
			p.Spans = append(p.Spans, textOf(node, source))
		case *ast.Heading:
			p.Headings = append(p.Headings, textOf(node, source))
		case *ast.Link:
			p.Links = append(p.Links, string(node.Destination))
		case *ast.Image:
			p.Links = append(p.Links, string(node.Destination))
		}
	})
	return p
}

func walk(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

func textOf(node ast.Node, source []byte) string {
	var all strings.Builder
	walk(node, func(node ast.Node) {
		if piece, ok := node.(*ast.Text); ok {
			all.Write(piece.Value(source))
		}
	})
	return strings.ReplaceAll(all.String(), "\n", " ")
}
