package demosearch

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/outbound"
	"ragauge.dev/ragauge/internal/target"
	"ragauge.dev/ragauge/internal/testkit"
)

var update = flag.Bool("update", false, "record the quickstart's answers again")

const question = "How long is the free trial?"

func post(t *testing.T, handler http.Handler, path, question string) (Reply, int) {
	t.Helper()
	body, _ := json.Marshal(object{"question": question})
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, path, strings.NewReader(string(body))))
	var reply Reply
	if err := json.Unmarshal(recorder.Body.Bytes(), &reply); err != nil && recorder.Code == http.StatusOK {
		t.Fatal(err)
	}
	return reply, recorder.Code
}

func TestTheQuickstartHoldsWhatTheSearchAnswers(t *testing.T) {
	path := filepath.Join(testkit.Root(t), "config", "samples", "quickstart", "cases.yaml")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const casesKey, corpusKey, indent = "  cases.jsonl: |\n", "  corpus.jsonl: |\n", "    "
	head, rest, _ := strings.Cut(string(data), casesKey)
	cases, _, _ := strings.Cut(rest, corpusKey)
	var want strings.Builder
	want.WriteString(head + casesKey)
	handler := Handler(SampleCorpus(), Settings{})
	for line := range strings.Lines(cases) {
		c, err := dataset.Decode([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		reply, _ := post(t, handler, "/ask", c.Query)
		c.Output = dataset.Output{Answer: &reply.Answer, RetrievedIDs: reply.Retrieved, ContextIDs: []string{}}
		for _, source := range reply.Sources {
			c.ContextIDs = append(c.ContextIDs, source.ID)
		}
		encoded, _ := dataset.Encode(c)
		fmt.Fprintf(&want, "%s%s\n", indent, encoded)
	}
	want.WriteString(corpusKey)
	for line := range strings.Lines(string(sampleCorpus)) {
		want.WriteString(indent + line)
	}
	testkit.Golden(t, path, want.String(), *update)
}

func TestSettingsByRequestAndByAdmin(t *testing.T) {
	handler := Handler(SampleCorpus(), Settings{Revision: "v1"})
	good, _ := post(t, handler, "/ask", question)
	if !strings.Contains(good.Answer, "21 days [1].") || good.Sources[0].ID != "trial" || good.Revision != "v1" {
		t.Fatalf("got %+v", good)
	}
	once, _ := post(t, handler, "/ask?worse=rerank&revision=v2", question)
	if !slices.Equal(once.Retrieved, good.Retrieved) || !slices.Equal(once.Sources, good.Sources[1:]) || once.Revision != "v2" {
		t.Errorf("a worse reranker gives %+v", once)
	}
	if chunked, _ := post(t, handler, "/ask?chunk=15", question); chunked.Sources[0].ID != "trial#1" || len(chunked.Sources[0].Text) >= len(good.Sources[0].Text) {
		t.Errorf("small chunks give %+v", chunked)
	}
	for _, step := range []struct {
		parameters string
		status     int
		want       Reply
	}{
		{"", http.StatusOK, good},
		{"worse=rerank&revision=v2", http.StatusOK, once},
		{"worse=typo", http.StatusBadRequest, once},
		{"worse=none&revision=v1", http.StatusOK, good},
	} {
		_, status := post(t, handler, "/admin?"+step.parameters, "")
		if got, _ := post(t, handler, "/ask", question); status != step.status || !reflect.DeepEqual(got, step.want) {
			t.Errorf("after %q (status %d): %+v", step.parameters, status, got)
		}
	}
}

func TestChineseIsChunkedByItsCharacters(t *testing.T) {
	const text = "退款需要五天。发票保存九十天！试用期多久？三周。"
	for size, want := range map[int]int{1: 4, 12: 2, 100: 1} {
		if got := chunks(text, size); len(got) != want || strings.ReplaceAll(strings.Join(got, ""), " ", "") != text {
			t.Errorf("chunks of %d are %q", size, got)
		}
	}
}

func TestTheChatRouteGivesTheSameAnswer(t *testing.T) {
	handler := Handler(SampleCorpus(), Settings{Revision: "v1"})
	server := httptest.NewServer(handler)
	defer server.Close()
	want, _ := post(t, handler, "/ask", question)
	for _, stream := range []bool{false, true} {
		system, err := target.New(&v1alpha1.TargetSpec{OpenAI: &v1alpha1.OpenAITarget{
			BaseURL: server.URL + "/v1", Model: "any", Stream: stream, Response: &v1alpha1.ResponsePaths{RetrievedIDs: "$.retrieved", Revision: "$.revision"},
		}}, "run", "v1", outbound.LaptopKeys())
		if err != nil {
			t.Fatal(err)
		}
		out, err := system.Ask(t.Context(), &dataset.Case{Query: question})
		if err != nil || out.Error != "" || *out.Answer != want.Answer || !slices.Equal(out.RetrievedIDs, want.Retrieved) || out.Usage == nil || (out.FirstTokenMS != nil) != stream {
			t.Errorf("streamed %v: %+v, %v", stream, out, err)
		}
	}
}

func TestCranfield(t *testing.T) {
	dir := testkit.SharedData(t, "cranfield")
	file, err := os.Open(dir + "/corpus.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	documents, err := ReadCorpus(file)
	if err != nil {
		t.Fatal(err)
	}
	x, relevant := newIndex(documents, 0), 0
	in := dataset.Input{Cases: []dataset.File{dataset.FileAt(dir + "/queries.jsonl")}, Qrels: new(dataset.FileAt(dir + "/qrels/test.tsv"))}
	summary, err := dataset.Read(in, func(c *dataset.Case) error {
		for _, id := range x.ask(c.Query, 10, Settings{}).Retrieved {
			relevant += min(c.Relevance[id], 1)
		}
		return nil
	})
	// Plain BM25 reaches 0.224 on this collection.
	if precision := float64(relevant) / 2250; err != nil || summary.Cases != 225 || precision < 0.22 {
		t.Errorf("P@10 is %.3f on %d queries: %v", precision, summary.Cases, err)
	}
}
