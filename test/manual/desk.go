package manual

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/testkit/demosearch"
	"ragauge.dev/ragauge/internal/testkit/standin"
)

// The guides speak of a reader's own files and runs. These scripts make a folder that has them all.
const (
	deskFiles = `
cp docs/examples/questions.csv .
cat > eval.yaml <<END
apiVersion: ragauge.dev/v1alpha1
kind: EvalDataset
metadata: {name: questions}
spec:
  source:
    inline: |
$(ragauge dataset convert questions.csv | sed 's/^/      /')
---
END
tee run.yaml >> eval.yaml <<END
apiVersion: ragauge.dev/v1alpha1
kind: EvalRun
metadata: {name: search}
spec:
  datasetRef: {name: questions}
  target:
    http:
      url: http://127.0.0.1:8080/ask
      body: {question: "{{query}}"}
      response: {answer: $.answer, retrievedIDs: "$.sources[*].id", contexts: "$.sources[*].text"}
  judge: {baseURL: http://127.0.0.1:8000/v1, model: stand-in}
END
echo '{apiVersion: ragauge.dev/v1alpha1, kind: QualityGate, metadata: {name: release}, spec: {rules: [{metric: hit@5, maxDrop: 0.05}]}}' > gate.yaml
echo '{"query": "How much does the Solo plan cost?", "request": {"text": "What does Solo cost?"}, "hits": [{"id": "plans"}]}' > log.jsonl
gzip -k log.jsonl
printf 'query\nHow much does the Solo plan cost?\n' > log.csv
echo '{"query": "Who can approve timesheets?"}' > old-blind.jsonl
for i in {1..100}; do echo "{\"query\": \"Unseen question $i\", \"reference_ids\": [\"a\"], \"retrieved_ids\": [\"a$((i%20))\", \"a\"]}"; done | tee holdout.jsonl > blind.jsonl
echo '{"examples": [{"query": "What does Solo cost?", "reference_answer": "9 euros"}]}' > rag_dataset.json
echo '{"predictions": [{"response": "9 euros a month", "contexts": ["Solo costs 9 euros a month."]}]}' > predictions.json
echo '{"_id": "a", "text": "在配置文件中设置反向代理。"}' | tee corpus.jsonl > passages.jsonl
echo '{"_id": "1", "text": "How much does the Solo plan cost?"}' > queries.jsonl
mkdir qrels
printf 'query-id\tcorpus-id\tscore\n1\tplans\t1\n' > qrels/test.tsv
echo '1 0 plans 1' > qrels.txt
echo '1 Q0 plans 1 9.5 bm25' > run.txt
cp questions.csv cases.csv
ragauge run -f eval.yaml --set judge=null --name bm25 --out first
`
	deskRuns = `
cp cases.jsonl today.jsonl
cp cases.jsonl regression.jsonl
ragauge run -f eval.yaml --set judge=null --name hybrid --set 'target.http.url=http://127.0.0.1:8080/ask?chunk=12'
ragauge run -f eval.yaml --set judge=null --name hybrid-reranked --set 'target.http.url=http://127.0.0.1:8080/ask?worse=rerank'
ragauge run --data rag_dataset.json --predictions predictions.json --set datasetRef.name=production-logs
ragauge run --data cases.jsonl --name search-v41
ragauge run -f gate.yaml --data cases.jsonl --name search-v42 # exits 3
`
)

// before holds, for how an example starts, what its reader has done first.
var before = map[string]string{
	"ragauge calibrate":                         "ragauge review export latest --out sheet.xlsx; ragauge review import latest sheet.xlsx",
	"ragauge dataset check cases.csv --column":  `printf '用户提问,参考片段ID\n如何配置反向代理,a\n' > cases.csv`,
	"ragauge dataset confirm":                   "ragauge dataset build log.csv -f eval.yaml --out sets",
	"ragauge init --from-run":                   "ragauge init --data cases.xlsx; ragauge run -f eval",
	"ragauge report nightly-":                   "ragauge run -f eval.yaml --data blind.jsonl --set dataset.tier=Blind --set target=null --set judge=null --name nightly-29981640",
	"ragauge rerun latest":                      "ragauge run -f eval.yaml",
	"ragauge review import":                     "ragauge review export latest --out sheet.xlsx",
	"ragauge run -f gate.yaml":                  "ragauge baseline export search-v42 > baseline.jsonl",
	"ragauge store restore":                     "ragauge store backup ragauge.backup",
	"kubectl -n ragauge-system exec -i deploy/": "kubectl -n ragauge-system exec deploy/ragauge -- ragauge store backup --store /data > ragauge.backup",
}

// NewDesk returns a reader to be copied for each guide. serve gives the URL of the demo search, and of the stand-in judge.
func NewDesk(t *testing.T, serve func(http.Handler) string, env ...string) *Reader {
	t.Helper()
	search, judge := serve(demosearch.Handler(demosearch.SampleCorpus(), demosearch.Settings{})), serve(standin.Handler(standin.Options{}))
	r := NewReader(t, append(env, "LLM_BASE_URL="+judge+"/v1", "LLM_MODEL=stand-in", "USER=reader", "GITHUB_STEP_SUMMARY=summary.md")...)
	for _, address := range []string{"http://127.0.0.1:8080", "http://localhost:8080", "http://search-canary"} {
		r.Move(address, search)
	}
	for _, address := range []string{"http://127.0.0.1:8000", "https://llm.example.com", "https://api.openai.com"} {
		r.Move(address, judge)
	}
	r.Run(deskFiles)
	r.recordCases()
	r.Run(deskRuns)
	return r
}

// recordCases saves the demo's answers to the tutorial's questions, as cases.jsonl and cases.xlsx.
func (r *Reader) recordCases() {
	results, err := os.ReadFile(r.Path("first/results.jsonl"))
	r.must(err)
	book := excelize.NewFile()
	defer book.Close()
	r.must(book.SetSheetName(book.GetSheetName(0), "Questions"))
	rows := 0
	addRow := func(cells ...string) {
		rows++
		r.must(book.SetSheetRow("Questions", fmt.Sprint("A", rows), &cells))
	}
	addRow("query", "answer", "retrieved_ids", "reference_docs", "kind")
	var lines strings.Builder
	for line := range bytes.Lines(results) {
		var result struct{ Case json.RawMessage }
		r.must(json.Unmarshal(line, &result))
		c, err := dataset.Decode(result.Case)
		r.must(err)
		fmt.Fprintf(&lines, `{"usage": {"input_tokens": 300, "output_tokens": 20}, %s`+"\n", result.Case[1:])
		addRow(c.Query, *c.Answer, strings.Join(c.RetrievedIDs, ";"), strings.Join(c.ReferenceDocs, ";"), string(c.Kind))
	}
	r.Write("cases.jsonl", lines.String())
	r.must(book.SaveAs(r.Path("cases.xlsx")))
}

// TryExamples runs each command of a block at its own copy of the desk, since examples do not follow from one another.
// A server that one starts stays up for the rest.
func (r *Reader) TryExamples(t *testing.T, b Block) {
	t.Helper()
	moved := maps.Clone(r.moved)
	for _, statement := range ParseShell(t, b.Take(t)).Stmts {
		next, command := r.Copy(t), PrintShell(statement)
		next.moved = moved
		for start, script := range before {
			if strings.HasPrefix(command, start) {
				next.Run(script)
			}
		}
		if strings.Contains(command, "~/Downloads/review.csv") {
			next.download("sets/review.xlsx", "Downloads/review.csv")
		}
		next.Run(command)
	}
}

// download saves a sheet as CSV under the reader's home, as an online spreadsheet does.
func (r *Reader) download(from, to string) {
	book, err := excelize.OpenFile(r.Path(from))
	r.must(err)
	defer book.Close()
	rows, err := book.GetRows(book.GetSheetName(0))
	r.must(err)
	var table strings.Builder
	r.must(csv.NewWriter(&table).WriteAll(rows))
	r.Write("download", table.String())
	r.Run(fmt.Sprintf(`mkdir "$(dirname ~/%s)" && mv download ~/%[1]s`, to))
}
