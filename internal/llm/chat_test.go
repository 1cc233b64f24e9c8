package llm_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/llm"
	"ragauge.dev/ragauge/internal/testkit/ledger"
)

func TestOddButUsableReplies(t *testing.T) {
	for _, reply := range []response{
		{status: 200, body: "\n\n" + good.body},
		said(goodText, "eos_token", ""),
		said(goodText, "stop", `,"created":1.5`),
		said(goodText, "stop", `,"system_fingerprint":{},"usage":[]`),
		{status: 200, body: `{"choices":[{"finish_reason":null,"logprobs":[],"message":{"content":"{\"label\":\"yes\"}","refusal":false,"reasoning_content":{}}}],"usage":null}`},
		{status: 200, body: `{"choices":[{"message":{"content":[{"type":"text","text":"{\"label\":"},{"type":"text","text":"\"yes\"}"}]}}]}`},
	} {
		p := inTurn(t, reply)
		equal(t, "text", goodText, mustAsk(t, p.model(), llm.Unmetered{}).Text)
		equal(t, "requests", 1, len(p.seen))
	}
}

func TestABadReplyIsCorrectedAndNeverCached(t *testing.T) {
	p, meter := inTurn(t, said("Sorry, I can't assess this.", "stop", "")), &ledger.Meter{}
	request := labelRequest()
	request.Simple = true
	chat := newChat(t, p.model(), meter)
	reply, err := chat.Ask(t.Context(), request)
	equal(t, "ending", "fail", ending(err))
	equal(t, "last reply", "Sorry, I can't assess this.", reply.Text)
	equal(t, "cached", 0, len(meter.Cache))
	equal(t, "modes", []any{"json_object", "json_schema", "json_schema"}, []any{p.seen[0].mode(), p.seen[1].mode(), p.seen[2].mode()})
	if again := fmt.Sprint(p.seen[1].body["messages"]); !strings.Contains(again, "holds no JSON object") {
		t.Errorf("the second request does not say what was wrong: %s", again)
	}
	_, _ = chat.Ask(t.Context(), request)
	equal(t, "a later call's first mode", "json_schema", p.seen[3].mode())
}

func TestADamagedCacheEntryIsPassedOver(t *testing.T) {
	p, meter := inTurn(t, good), &ledger.Meter{}
	mustAsk(t, p.model(), meter)
	meter.Cache[meter.Calls[0].Key] = []byte("junk")
	equal(t, "text", goodText, mustAsk(t, p.model(), meter).Text)
	equal(t, "requests", 2, len(p.seen))
}

func TestAReplyCutAtTheCap(t *testing.T) {
	// The cut text holds a whole object, which must not be salvaged.
	cut := said(goodText+` {"claims":["a","b`, "length", "")
	caps := func(p *provider) (all []any) {
		for _, request := range p.seen {
			all = append(all, request.body["max_tokens"])
		}
		return all
	}

	p := inTurn(t, cut)
	_, err := ask(t, p.model(), llm.Unmetered{})
	mentions(t, err, "cut at 1024 tokens; set maxOutputTokens")
	equal(t, "caps", []any{256.0, 512.0, 1024.0}, caps(p))

	p = inTurn(t, cut)
	model := p.model()
	model.MaxOutputTokens = 50
	_, err = ask(t, model, llm.Unmetered{})
	mentions(t, err, "cut at 50 tokens")
	equal(t, "the user's cap", []any{50.0}, caps(p))

	p = inTurn(t, said("", "length", ""), good)
	chat := newChat(t, p.model(), llm.Unmetered{})
	for range 2 {
		_, err = chat.Ask(t.Context(), labelRequest())
		equal(t, "ending", "ok", ending(err))
	}
	equal(t, "caps for a model that thinks", []any{256.0, 4352.0, 4352.0}, caps(p))
}

func TestAPromptThatTheServerCutFailsItsCase(t *testing.T) {
	for _, tc := range []struct {
		words, reported int
		want            string
	}{{9000, 4000, "fail"}, {4300, 4096, "fail"}, {9000, 50, "fail"}, {4300, 2050, "fail"}, {2100, 2050, "ok"}, {4300, 4400, "ok"}, {4000, 4096, "ok"}, {600, 10, "ok"}, {9000, 0, "ok"}} {
		p := inTurn(t, said(goodText, "stop", fmt.Sprintf(`,"usage":{"prompt_tokens":%d,"completion_tokens":5}`, tc.reported)))
		request := labelRequest()
		request.User = strings.Repeat("word ", tc.words)
		_, err := newChat(t, p.model(), llm.Unmetered{}).Ask(t.Context(), request)
		equal(t, fmt.Sprint(tc), tc.want, ending(err))
	}
}

func TestOllamaIsAskedWhetherACallFitted(t *testing.T) {
	for _, tc := range []struct {
		window, input, output, looks int
		want                         string
	}{
		{4096, 4096, 5, 2, "fail"}, {3000, 3000, 5, 2, "fail"}, {4096, 3900, 300, 2, "fail"},
		{4096, 3900, 100, 1, "ok"}, {8192, 4096, 5, 1, "ok"}, {0, 3900, 300, 2, "ok"},
	} {
		p := newProvider(t, func(request seen, _ int) response {
			if request.url == "/api/ps" {
				return response{status: 200, body: fmt.Sprintf(`{"models":[{"name":"other","context_length":9},{"name":"test:latest","context_length":%d}]}`, tc.window)}
			}
			return said(goodText, "stop", fmt.Sprintf(`,"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":%d,"completion_tokens":%d}`, tc.input, tc.output))
		})
		chat := newChat(t, p.model(), llm.Unmetered{})
		for range 2 {
			_, err := chat.Ask(t.Context(), labelRequest())
			equal(t, fmt.Sprint(tc), tc.want, ending(err))
		}
		equal(t, fmt.Sprint(tc, " requests"), 2+tc.looks, len(p.seen))
	}
}

func TestOllamasSizeStandsWhenItCannotBeAskedAgain(t *testing.T) {
	reading := func(tokens int) response {
		return said(goodText, "stop", fmt.Sprintf(`,"system_fingerprint":"fp_ollama","usage":{"prompt_tokens":%d,"completion_tokens":300}`, tokens))
	}
	p := inTurn(t, reading(100), response{status: 200, body: `{"models":[{"name":"test","context_length":4096}]}`}, reading(3900), response{status: 503})
	chat := newChat(t, p.model(), llm.Unmetered{})
	for _, want := range []string{"ok", "fail"} {
		_, err := chat.Ask(t.Context(), labelRequest())
		equal(t, "ending", want, ending(err))
	}
}

func TestPrices(t *testing.T) {
	for usage, want := range map[string]llm.Spend{
		`"prompt_tokens":2000,"completion_tokens":10,"prompt_tokens_details":{"cached_tokens":1536}`:                                {InputTokens: 2000, OutputTokens: 10, Cost: 464*10 + 1536*1 + 10*100},
		`"prompt_tokens":2000,"completion_tokens":10,"prompt_cache_hit_tokens":1536`:                                                {InputTokens: 2000, OutputTokens: 10, Cost: 464*10 + 1536*1 + 10*100},
		`"prompt_tokens":2000,"completion_tokens":10,"prompt_cache_hit_tokens":1536,"prompt_tokens_details":{"cached_tokens":1536}`: {InputTokens: 2000, OutputTokens: 10, Cost: 464*10 + 1536*1 + 10*100},
		`"prompt_tokens":2000,"completion_tokens":10,"prompt_tokens_details":{"cached_tokens":500,"cache_write_tokens":1000}`:       {InputTokens: 2000, OutputTokens: 10, Cost: 500*10 + 500*1 + 1000*20 + 10*100},
		`"prompt_tokens":100,"completion_tokens":50,"total_tokens":150,"completion_tokens_details":{"reasoning_tokens":40}`:         {InputTokens: 100, OutputTokens: 50, Cost: 100*10 + 50*100},
		`"prompt_tokens":100,"completion_tokens":10,"total_tokens":150`:                                                             {InputTokens: 100, OutputTokens: 50, Cost: 100*10 + 50*100},
	} {
		meter, model := &ledger.Meter{}, inTurn(t, said(goodText, "stop", `,"usage":{`+usage+`}`)).model()
		model.Price = &v1alpha1.Price{Input: 10e6, Output: 100e6, CachedInput: new(1e6), CacheWrite: new(20e6)}
		mustAsk(t, model, meter)
		equal(t, usage, want, meter.Spent())
		equal(t, "unmetered", false, meter.Outcomes[0].Unmetered)
		mustAsk(t, model, meter)
		equal(t, "spent after a cached call", want, meter.Spent())
	}
}

func TestMissingUsageIsUnknownAndNotFree(t *testing.T) {
	meter, model := &ledger.Meter{}, inTurn(t, good).model()
	model.Price = &v1alpha1.Price{Input: 1, Output: 1}
	mustAsk(t, model, meter)
	if got := meter.Outcomes[0]; !got.Unmetered || got.Spent.Cost <= 0 || got.Spent.OutputTokens == 0 || got.Spent.Cost > meter.Calls[0].Most.Cost {
		t.Errorf("outcome %+v for call %+v", got, meter.Calls[0])
	}
}

func TestTheBoundOnACallHoldsForATokenizerThatTakesEachByteAlone(t *testing.T) {
	for _, text := range []string{strings.Repeat("a", 4000), strings.Repeat(" ", 4000), strings.Repeat("𓀀ᚠ🙂", 400)} {
		meter, request := &ledger.Meter{}, labelRequest()
		request.User = text
		_, err := newChat(t, inTurn(t, good).model(), meter).Ask(t.Context(), request)
		equal(t, "ending", "ok", ending(err))
		if sent := len(request.System) + len(text) + len(request.Schema); meter.Calls[0].Most.InputTokens <= int64(sent) {
			t.Errorf("%d bytes of %.4q are bounded by %+v", sent, text, meter.Calls[0].Most)
		}
	}
}

func TestConfidenceIsTheProbabilityOfTheLabelsOwnTokens(t *testing.T) {
	var tokens []string
	for _, token := range []struct {
		text   string
		chance float64
	}{{`{"why":"the \"label\": x","`, 0.1}, {"label", 0.1}, {`": "`, 0.1}, {"un", 0.8}, {"supported", 0.5}, {`"},{"label":`, 0.1}, {"4", 0.9}, {"}", 0.1}} {
		tokens = append(tokens, fmt.Sprintf(`{"token":%q,"logprob":%v}`, token.text, math.Log(token.chance)))
	}
	body := strings.Replace(good.body, `"finish_reason"`, `"logprobs":{"content":[`+strings.Join(tokens, ",")+`]},"finish_reason"`, 1)
	equal(t, "confidence", []float64{0.4, 0.9}, mustAsk(t, inTurn(t, response{status: 200, body: body}).model(), llm.Unmetered{}).Confidence)
}
