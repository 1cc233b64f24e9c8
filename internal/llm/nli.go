package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/outbound"
)

// What is assumed of an NLI server until it has been asked.
const (
	DefaultNLITokens = 512
	DefaultNLIBatch  = 32
)

// Pair asks whether a premise entails a hypothesis.
type Pair struct {
	Premise, Hypothesis string
}

// NLI calls a classifier behind the /predict API of text-embeddings-inference. It is safe for concurrent use.
type NLI struct {
	*endpoint
	info atomic.Pointer[nliInfo]
	// asking lets one caller fetch the info while the others wait.
	asking chan struct{}
}

type nliInfo struct {
	ModelType struct {
		Classifier struct {
			Labels map[string]string `json:"id2label"`
		}
	} `json:"model_type"`
	MaxTokens int `json:"max_input_length"`
	MaxBatch  int `json:"max_client_batch_size"`
	// entailment is the label that means "follows".
	entailment string
}

// NewNLI checks the model's settings and reads its keys. It makes no call.
func NewNLI(model v1alpha1.Model, keys *outbound.Keys, meter Meter) (*NLI, error) {
	e, err := newEndpoint(model, keys, meter)
	if err != nil {
		return nil, err
	}
	return &NLI{endpoint: e, asking: make(chan struct{}, 1)}, nil
}

// MaxTokens returns the longest pair that the model takes. Its errors are those of Chat.Ask.
func (n *NLI) MaxTokens(ctx context.Context) (int, error) {
	info, err := n.describe(ctx)
	if err != nil {
		return 0, err
	}
	return info.MaxTokens, nil
}

func (n *NLI) describe(ctx context.Context) (*nliInfo, error) {
	if info := n.info.Load(); info != nil {
		return info, nil
	}
	select {
	case n.asking <- struct{}{}:
		defer func() { <-n.asking }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if info := n.info.Load(); info != nil {
		return info, nil
	}
	var info nliInfo
	call := &nliCall{NLI: n, route: "/info", unreadable: actionStop, read: func(body []byte) error { return info.read(body, n.model.EntailmentLabel) }}
	if err := n.perform(ctx, call); err != nil {
		return nil, n.fatalUnlessStopped(err)
	}
	n.info.Store(&info)
	return &info, nil
}

// fatalUnlessStopped makes a failure to describe the model end the run, since no case can be judged without it.
func (n *NLI) fatalUnlessStopped(err error) error {
	if failed, ok := errors.AsType[*CallError](err); ok {
		return n.fatal("GET /info: " + failed.Message)
	}
	return err
}

func (info *nliInfo) read(body []byte, label string) error {
	if err := json.Unmarshal(body, info); err != nil || len(info.ModelType.Classifier.Labels) == 0 {
		return errors.New("/info describes no classifier; serve an NLI model there")
	}
	info.MaxTokens, info.MaxBatch = cmp.Or(max(info.MaxTokens, 0), DefaultNLITokens), cmp.Or(max(info.MaxBatch, 0), DefaultNLIBatch)
	labels := slices.Sorted(maps.Values(info.ModelType.Classifier.Labels))
	for _, name := range labels {
		if strings.EqualFold(name, label) || (label == "" && hasAnyPrefix(strings.ToLower(name), "entail", "support", "consistent")) {
			info.entailment = name
			return nil
		}
	}
	return fmt.Errorf("its labels are %s; set entailmentLabel to the one that means supported", strings.Join(labels, ", "))
}

// Entailment returns, for each pair, the probability that its hypothesis follows. The server is told not to cut any pair, so one
// that is too long gives ErrTooLong. Its other errors are those of Chat.Ask.
func (n *NLI) Entailment(ctx context.Context, pairs []Pair, salt string) ([]float64, error) {
	info, err := n.describe(ctx)
	if err != nil {
		return nil, err
	}
	scores := make([]float64, 0, len(pairs))
	for batch := range slices.Chunk(pairs, info.MaxBatch) {
		// Always the nested form: a flat list of two texts would be one pair with a flat reply.
		inputs := make([][2]string, len(batch))
		for i, pair := range batch {
			inputs[i] = [2]string{pair.Premise, pair.Hypothesis}
		}
		call := &nliCall{NLI: n, route: "/predict", salt: salt, size: pairsSize(batch), unreadable: actionRetry}
		call.body, _ = json.Marshal(map[string]any{"inputs": inputs, "truncate": false}) // strings always encode
		call.read = func(body []byte) error {
			read, err := readEntailment(body, info.entailment, len(batch))
			scores = append(scores, read...)
			return err
		}
		if err := n.perform(ctx, call); err != nil {
			return nil, err
		}
	}
	return scores, nil
}

// EstimateNLI returns what the pairs are likely to use.
func EstimateNLI(model v1alpha1.Model, pairs []Pair) (calls int, spend Spend) {
	return (len(pairs) + DefaultNLIBatch - 1) / DefaultNLIBatch, usage{input: pairsSize(pairs).likely}.spend(model.Price)
}

func pairsSize(pairs []Pair) (total size) {
	for _, pair := range pairs {
		total = total.plus(inputsSize(1, pair.Premise, pair.Hypothesis))
	}
	return total
}

func readEntailment(body []byte, label string, count int) ([]float64, error) {
	type prediction struct {
		Label string
		Score *float64
	}
	var rows [][]prediction
	if err := json.Unmarshal(body, &rows); err != nil || len(rows) != count {
		return nil, fmt.Errorf("the reply is not a list of %d predictions", count)
	}
	scores := make([]float64, count)
	for i, row := range rows {
		// Each row is sorted by score, so the label's place says nothing.
		at := slices.IndexFunc(row, func(p prediction) bool { return p.Label == label })
		if at < 0 || row[at].Score == nil || *row[at].Score < 0 || *row[at].Score > 1 {
			return nil, fmt.Errorf("a prediction has no probability for %s", label)
		}
		scores[i] = *row[at].Score
	}
	return scores, nil
}

// nliCall is a POST of body, or a GET when there is none.
type nliCall struct {
	*NLI
	route, salt string
	body        []byte
	size        size
	read        func(body []byte) error
	// unreadable is what to do when read fails.
	unreadable action
}

func (c *nliCall) next() Call {
	return plan(c.cacheKey(c.route, string(c.body), c.salt), c.size, 0, 0, c.model.Price)
}

func (c *nliCall) restore(cached []byte) error { return c.read(cached) }

func (c *nliCall) send(ctx context.Context) (Outcome, *problem) {
	x := &exchange{}
	if err := c.fetch(ctx, x, c.base+c.route, c.body); err != nil {
		return Outcome{}, c.diagnose(x, err)
	}
	tokens, err := strconv.Atoi(x.header.Get("X-Compute-Tokens"))
	if err != nil {
		tokens = c.size.likely
	}
	outcome := Outcome{Spent: usage{input: tokens}.spend(c.model.Price), Unmetered: err != nil && c.body != nil}
	body := []byte(c.keys.Mask(string(x.body)))
	if err := c.read(body); err != nil {
		return outcome, &problem{action: c.unreadable, message: c.quote(err.Error())}
	}
	outcome.Reply = body
	return outcome, nil
}
