//go:build linux

package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	ragauge = "ragauge"
	// The peers choose structured output by the model's name.
	judgeModel = "gpt-4o-mini"
	casesFile  = "cases.jsonl"
	// promptfooFailed is its exit code for a low score.
	promptfooFailed = 100
)

// judged are the metrics that every tool is asked for.
var judged = []string{"faithfulness", "answer_relevancy", "context_recall"}

// tool is one column of the table.
type tool struct {
	name string
	// from is the package that holds it, and the family of its replies. It is empty for Ragauge.
	from string
	// slow tools run fewer cases in the speed rows.
	slow bool
	// fasterCached tools keep their cache on in the speed rows, where it merges the equal calls of a case.
	fasterCached bool
	// prepare returns the command that scores the job's cases, and check makes sure that it scored them all.
	prepare func(*bench, job) (process, error)
	check   func(job) error
}

// job is one run of a tool, in a folder that holds its cases and its cache.
type job struct {
	workload
	dir     string
	metrics []string
	latency time.Duration
	// cached turns on a peer's cache, and has the judge keep the prompts. Ragauge's cache is always on.
	cached bool
	// real has the real model answer the chat calls.
	real bool
}

var tools = []tool{
	{name: ragauge, prepare: ragaugeRun, check: checkRagauge},
	{name: "promptfoo", from: "promptfoo", fasterCached: true, prepare: promptfooEval, check: checkPromptfoo},
	{name: "ragas-collections", from: "ragas", fasterCached: true, prepare: python("ragas", "ragas_collections.py"), check: checkDriver},
	{name: "ragas-evaluate", from: "ragas", slow: true, prepare: python("ragas", "ragas_evaluate.py"), check: checkDriver},
	{name: "deepeval", from: "deepeval", prepare: python("deepeval", "deepeval_evaluate.py"), check: checkDriver},
}

func toolNames() []string {
	var names []string
	for _, t := range tools {
		names = append(names, t.name)
	}
	return names
}

func (b *bench) chosenTools() []tool {
	return slices.DeleteFunc(slices.Clone(tools), func(t tool) bool { return !slices.Contains(b.tools, t.name) })
}

// score writes the job's cases, has the tool score them, and returns what that took.
func (b *bench) score(ctx context.Context, t tool, j job) (usage, traffic, error) {
	if err := j.write(filepath.Join(j.dir, casesFile)); err != nil {
		return usage{}, traffic{}, err
	}
	p, err := t.prepare(b, j)
	if err != nil {
		return usage{}, traffic{}, err
	}
	if b.judge.begin(j.latency, j.cached); j.real {
		b.judge.relayTo(modelAt(b.modelSocket))
		p.verdicts = []int{promptfooFailed}
	}
	used, err := b.measure(ctx, p)
	seen := b.judge.traffic()
	if err == nil && !j.real {
		err = t.check(j)
	}
	return used, seen, errors.Join(seen.refused, err)
}

func (b *bench) ragaugeCommand(dir string, args ...string) process {
	return process{dir: dir, args: append([]string{b.ragauge}, args...)}
}

func (b *bench) judgeVariables() []string {
	return []string{"LLM_BASE_URL=" + b.judge.baseURL(ragauge), "LLM_MODEL=" + judgeModel, "LLM_TIMEOUT=" + b.limit.String()}
}

func ragaugeRun(b *bench, j job) (process, error) {
	p := b.ragaugeCommand(j.dir, "run", "--data", casesFile, "--metrics", strings.Join(j.metrics, ","), "--concurrency", strconv.Itoa(b.inFlight), "-o", "json")
	p.env = b.judgeVariables()
	return p, nil
}

// checkRagauge reads a run's printed result. Only in a complete workload may a metric not apply to a case.
func checkRagauge(j job) error {
	result, err := readResult(j.dir)
	if err != nil {
		return err
	}
	return result.scoredAll(j.metrics, j.cases, j.complete)
}

//go:embed peers/*.py peers/*.yaml
var drivers embed.FS

// driver copies the peers' files to the scratch folder, and returns the path of one.
func (b *bench) driver(name string) (string, error) {
	path := filepath.Join(b.dir, "peers", name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, os.CopyFS(b.dir, drivers)
}

func (b *bench) peerVariables(family string) []string {
	return []string{
		"OPENAI_BASE_URL=" + b.judge.baseURL(family), "OPENAI_API_KEY=none", fmt.Sprint("REQUEST_TIMEOUT_MS=", b.limit.Milliseconds()),
		"DO_NOT_TRACK=1",
		"RAGAS_DO_NOT_TRACK=true", "DEEPEVAL_TELEMETRY_OPT_OUT=1", "DEEPEVAL_DISABLE_TIMEOUTS=1",
		fmt.Sprint("DEEPEVAL_PER_ATTEMPT_TIMEOUT_SECONDS_OVERRIDE=", b.limit.Seconds()),
		"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_SHARING=1", "PROMPTFOO_DISABLE_REMOTE_GENERATION=1",
	}
}

func python(from, script string) func(*bench, job) (process, error) {
	return func(b *bench, j job) (process, error) {
		path, err := b.driver(script)
		args := []string{installed(from, "bin", "python"), path, casesFile, "--model", judgeModel, "--concurrency", strconv.Itoa(b.inFlight)}
		if j.cached {
			args = append(args, "--cache")
		}
		return process{dir: j.dir, args: args, env: b.peerVariables(from)}, err
	}
}

// checkDriver reads the scores that a Python driver left.
func checkDriver(j job) error {
	var scores [][]float64
	if err := takeJSON(filepath.Join(j.dir, "scores.json"), &scores); err != nil {
		return err
	}
	return checkPeerScores(scores, j.cases)
}

// checkPeerScores holds each case's scores, in the order of judged, to what the mock's verdicts amount to.
func checkPeerScores(scores [][]float64, cases int) error {
	if len(scores) != cases {
		return fmt.Errorf("%d of %d cases were scored", len(scores), cases)
	}
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }
	for i, s := range scores {
		if len(s) != len(judged) || !near(s[0], 1-1.0/answerClaims) || s[1] <= 0 || !near(s[2], 1-1.0/referenceClaims) {
			return fmt.Errorf("case %d has the scores %v for %v, which are not those of the judge's verdicts", i, s, judged)
		}
	}
	return nil
}

// takeJSON removes the file that it reads, so that no later run passes on it.
func takeJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return errors.Join(json.Unmarshal(text, into), os.Remove(path))
}
