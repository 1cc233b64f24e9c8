package manual_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/test/manual"
)

var (
	anyURL    = regexp.MustCompile(`https?://[^/\s"]+`)
	otherURLs = strings.Fields("http://nli:8080 https://app.example.com https://files.example.com https://search.example.com")
)

// runFiles scores with each block that is a case, a manifest or a part of a run's spec.
func runFiles(t *testing.T, desk *manual.Reader, blocks []manual.Block) {
	for _, b := range blocks {
		if b.Language != "json" && b.Language != "yaml" {
			continue
		}
		r, text := desk.Copy(t), b.Take(t)
		others := serve(t, otherServers(r.Path("cases.xlsx")))
		for _, url := range otherURLs {
			r.Move(url, others)
		}
		r.Run(`sed 's/"category":"invoices"/"category":"billing"/' cases.jsonl > billing.jsonl`) // a rule's category needs 20 cases
		name := "block." + b.Language
		r.Write(name, text)
		written, err := os.ReadFile(r.Path(name))
		if err != nil {
			t.Fatal(err)
		}
		for _, url := range anyURL.FindAllString(string(written), -1) {
			if !strings.HasPrefix(url, "http://127.0.0.1:") {
				t.Fatalf("%s: no server stands for %s", b.Place, url)
			}
		}
		// An example's rules need not hold on these cases, but every case must be scored.
		output := r.Run("LLM_API_KEY=key-1234 SEARCH_KEY=key-1234 APP_KEY=key-1234 TOKEN=key-1234 ragauge run " + flagsFor(t, b.Language, written) +
			" -o json > result.json || test $? != 2")
		var result v1alpha1.RunResult
		if err := json.Unmarshal([]byte(r.Run("cat result.json")), &result); err != nil || result.Phase != v1alpha1.PhaseCompleted ||
			result.Cases.Scored == 0 || result.Cases.Scored != result.Cases.Total {
			t.Errorf("%s: got %v, %s and %+v: %s\n%s", b.Place, err, result.Phase, result.Cases, result.Message, output)
		}
	}
}

func flagsFor(t *testing.T, language string, text []byte) string {
	var fields map[string]json.RawMessage
	if err := yaml.UnmarshalStrict(text, &fields); err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	switch kind := string(fields["kind"]); {
	case language == "json":
		return "--data block.json"
	case kind == `"EvalDataset"`:
		return "-f block.yaml"
	case kind != "":
		return "-f block.yaml --data billing.jsonl"
	}
	flags := "-f eval.yaml --sample 20"
	for name, value := range fields {
		flags += fmt.Sprintf(" --set %s=null --set '%[1]s=%s'", name, value)
	}
	return flags
}

// otherServers answers in the shapes of an NLI model, a file server and two kinds of search.
func otherServers(sheet string) http.Handler {
	const sources = `"sources": [{"id": "plans", "text": "Solo costs 9 euros."}]`
	mux := http.NewServeMux()
	reply := func(pattern, contentType, body string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			fmt.Fprint(w, body)
		})
	}
	reply("POST /ask", "application/json", `{"answer": "It costs 9 euros.", `+sources+`}`)
	reply("POST /stream", "text/event-stream", `data: {"answer": "It costs 9 euros."}`+"\n\nevent: message_end\ndata: {}\n\n")
	reply("POST /v1/chat/completions", "text/event-stream",
		`data: {"choices": [{"delta": {"content": "It costs 9 euros."}, "finish_reason": "stop"}], `+sources+"}\n\ndata: [DONE]\n\n")
	reply("GET /info", "application/json", `{"model_type": {"classifier": {"id2label": {"0": "entailment", "1": "neutral"}}}}`)
	mux.HandleFunc("POST /predict", func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Inputs [][2]string }
		_ = json.NewDecoder(r.Body).Decode(&asked) // a bad request gets no predictions, and fails the test
		fmt.Fprintf(w, "[%s]", strings.TrimSuffix(strings.Repeat(`[{"label": "entailment", "score": 0.6}],`, len(asked.Inputs)), ","))
	})
	mux.HandleFunc("GET /support.xlsx", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, sheet) })
	return mux
}
