// Simulate measures how often the gate is wrong. It draws test sets and runs whose truth is known,
// has the real gate code decide them, and prints the tables of docs/statistics.md.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"strings"
)

var tables = []struct {
	name string
	make func(effort float64, seed uint64) table
}{
	{"drift", driftTable}, {"course", courseTable}, {"release", releaseTable}, {"sampling", samplingTable}, {"errors", errorsTable},
	{"coverage", coverageTable},
}

func main() {
	seed := flag.Uint64("seed", 1, "seed of every random draw")
	effort := flag.Float64("effort", 1, "multiplies the number of trials")
	only := flag.String("only", "", "print one table: drift, course, release, sampling, errors or coverage")
	flag.Parse()
	debug.SetGCPercent(1000) // the heap is tiny and nearly all garbage

	printed := false
	for _, t := range tables {
		if *only == "" || *only == t.name {
			fmt.Println(t.make(*effort, *seed))
			printed = true
		}
	}
	if !printed {
		flag.Usage()
		os.Exit(2)
	}
}

// newRandom gives each row of a table its own stream, so that a change to one leaves the others' figures alone.
func newRandom(seed uint64, row int) *rand.Rand { return rand.New(rand.NewPCG(seed, uint64(row))) }

func scaled(trials int, effort float64) int { return max(1, int(float64(trials)*effort)) }

// table prints as Markdown.
type table struct {
	title  string
	header []string
	rows   [][]string
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t table) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n", t.title)
	for _, row := range slices.Concat([][]string{t.header, slices.Repeat([]string{"---"}, len(t.header))}, t.rows) {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
	}
	return text.String()
}
