package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	openai "github.com/sashabaranov/go-openai"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/outbound"
)

const (
	maxReasks = 2
	maxRaises = 2
)

// Request asks for one JSON object.
type Request struct {
	// System holds the fixed instructions. It must describe the reply's shape and contain the word JSON.
	System string
	User   string
	// Schema is a strict JSON Schema of the reply, or nil.
	Schema json.RawMessage
	// Simple says that the shape is so plain that the schema's tokens are spent only once the model has sent a bad reply.
	Simple bool
	// ReplyTokens is the expected length of the reply. The cap on it follows from this.
	ReplyTokens int
	// ConfidenceOf names a member of the reply whose values should get a probability each.
	ConfidenceOf string
	// Repeat and Salt tell equal requests apart in the cache. Repeat is also added to the seed.
	Repeat int
	Salt   string
	// Accept reads the reply's object. An error is shown to the model, which is asked again; only an accepted reply is cached.
	// confidence has a probability for each ConfidenceOf member in the reply's text, in order, where the provider gives logprobs.
	Accept func(object []byte, confidence []float64) error
}

// Reply is what the model sent last.
type Reply struct {
	Text string `json:"text"`
	// Mode is how the shape was asked for: json_schema, json_object or text.
	Mode       string    `json:"mode"`
	Confidence []float64 `json:"confidence,omitempty"`
	// Unpinned says that the request went without temperature 0.
	Unpinned bool `json:"unpinned,omitempty"`
}

// Chat asks an OpenAI-compatible model for JSON. It is safe for concurrent use.
type Chat struct {
	*endpoint
	dialect dialect
	api     *openai.Client
	// learned holds the quirks that earlier calls ran into.
	learned atomic.Uint32
	// window is the context size that Ollama last gave, in tokens.
	window atomic.Int64
}

// NewChat checks the model's settings and reads its keys. It makes no call.
func NewChat(model v1alpha1.Model, keys *outbound.Keys, meter Meter) (*Chat, error) {
	e, err := newEndpoint(model, keys, meter)
	if err != nil {
		return nil, err
	}
	d, err := newDialect(model, e.provider)
	if err != nil {
		return nil, err
	}
	return &Chat{endpoint: e, dialect: d, api: e.openAI()}, nil
}

// Ask gets a reply that the request accepts. The error is a *CallError, a *FatalError, the context's or the Meter's.
// With a CallError, the reply is the last one that was turned down, if any came.
func (c *Chat) Ask(ctx context.Context, request Request) (Reply, error) {
	call := &chatCall{Chat: c, request: request, prompt: request.size(), quirks: c.dialect.known}
	// The key is that of the request as first meant, so it does not depend on what other calls have learned.
	limit, _ := c.dialect.outputCap(call.quirks, request, 0)
	call.key = c.cacheKey("chat", request.System, request.User, string(call.fieldsFor(limit).encoded), strconv.Itoa(request.Repeat), request.Salt)
	err := c.perform(ctx, call)
	return call.reply, err
}

// EstimateChat returns what a request is likely to use, leaving out any hidden reasoning.
func EstimateChat(model v1alpha1.Model, request Request) Spend {
	used := usage{input: request.size().likely, output: request.ReplyTokens}
	if _, from, err := locate(model); err == nil {
		known, _ := firstGuess(from, model.Name)
		used.input += request.schemaSize(dialect{}.mode(known, request)).likely
	}
	return used.spend(model.Price)
}

func (r Request) size() size {
	return measure(r.System).plus(measure(r.User)).plus(chatTemplate)
}

func (r Request) schemaSize(mode string) size {
	if mode != modeSchema {
		return size{}
	}
	return measure(string(r.Schema))
}

// chatCall is the state of one Ask.
type chatCall struct {
	*Chat
	request Request
	key     string
	prompt  size
	reply   Reply

	quirks quirks
	// correction tells the model what was wrong with its last reply.
	correction     string
	reasks, raises int
	planned        Call
	options        options
}

func (c *chatCall) next() Call {
	c.quirks |= quirks(c.learned.Load())
	limit, _ := c.dialect.outputCap(c.quirks, c.request, c.raises)
	input := c.prompt.plus(c.request.schemaSize(c.mode())).plus(measure(c.correction))
	c.planned = plan(c.key, input, c.request.ReplyTokens, limit, c.model.Price)
	return c.planned
}

// options are a request's fields besides its messages.
type options struct {
	quirks  quirks
	limit   int
	fields  fields
	encoded []byte
}

// fieldsFor builds the fields anew only when something has changed, which for most calls nothing does.
func (c *chatCall) fieldsFor(limit int) options {
	if last := c.options; last.fields == nil || last.quirks != c.quirks || last.limit != limit {
		sent := c.dialect.fields(c.quirks, c.request, c.mode(), limit)
		c.options = options{c.quirks, limit, sent, sent.encode()}
	}
	return c.options
}

func (c *chatCall) mode() string { return c.dialect.mode(c.quirks, c.request) }

func (c *chatCall) restore(cached []byte) error {
	if err := json.Unmarshal(cached, &c.reply); err != nil {
		return err
	}
	return c.accept()
}

func (c *chatCall) accept() error {
	object, err := FindObject(c.reply.Text)
	if err != nil {
		return err
	}
	return c.request.Accept(object, c.reply.Confidence)
}

func (c *chatCall) send(ctx context.Context) (Outcome, *problem) {
	limit, fixed := c.dialect.outputCap(c.quirks, c.request, c.raises)
	options := c.fieldsFor(limit)
	sent, x := options.fields, &exchange{fields: options.encoded}
	got, err := c.complete(ctx, x, c.quirks.has(streamOnly), c.request.System, c.request.User+c.correction)
	if err != nil {
		return Outcome{}, c.adapt(c.diagnose(x, err), x, sent)
	}
	c.learned.Or(uint32(c.quirks))
	c.reply = Reply{
		Text: c.keys.Mask(got.text), Mode: c.mode(),
		Confidence: confidences(got.tokens, c.request.ConfidenceOf), Unpinned: string(sent["temperature"]) != "0",
	}
	outcome := c.bill(got)
	if trouble := c.inspect(ctx, got, limit, fixed); trouble != nil {
		return outcome, trouble
	}
	if err := c.accept(); err != nil {
		return outcome, c.askAgain(err)
	}
	outcome.Reply, _ = json.Marshal(c.reply) // strings and finite numbers always encode
	return outcome, nil
}

func (c *chatCall) bill(got completion) Outcome {
	used := got.usage
	unmetered := used.input <= 0 || (used.output <= 0 && got.text != "")
	if used.input <= 0 {
		used.input = int(c.planned.Likely.InputTokens)
	}
	if used.output <= 0 {
		used.output = CountTokens(got.text)
	}
	return Outcome{Spent: used.spend(c.model.Price), Unmetered: unmetered}
}

// adapt puts a refused request another way, if there is one. What it gives up is kept for later calls only once that has worked.
func (c *chatCall) adapt(trouble *problem, x *exchange, sent fields) *problem {
	if trouble.action != actionRefused {
		return trouble
	}
	found := c.dialect.blamed(strings.ToLower(string(x.body)), c.quirks, sent, c.mode())
	if found == 0 && c.health.lastAnswer().IsZero() {
		found = c.dialect.shed(c.quirks, sent, c.mode())
	}
	switch {
	case found&^c.quirks != 0:
		c.quirks |= found
		trouble.action = actionResend
	case c.health.gaveUp(1, false):
		trouble.action, trouble.message = actionStop, "it refuses every request; check model and extraBody: "+trouble.message
	}
	return trouble
}

// inspect finds the replies that arrived well and still must not be read.
func (c *chatCall) inspect(ctx context.Context, got completion, limit int, fixed bool) *problem {
	finish, overflow := strings.ToLower(got.finish), c.overflow(ctx, got)
	switch {
	case strings.HasPrefix(finish, "content_filter"):
		return &problem{message: "the provider's content filter blocked the reply"}
	case got.refusal != "":
		return &problem{message: "the model refused: " + c.quote(got.refusal)}
	case finish == "insufficient_system_resource" || finish == "error":
		return &problem{action: actionRetry, message: "the provider broke off the reply: " + finish}
	case overflow != "":
		return &problem{cause: ErrTooLong, message: overflow}
	case finish != "length" && finish != "max_tokens":
		return nil
	case fixed || c.raises == maxRaises:
		return &problem{message: fmt.Sprintf("the reply was cut at %d tokens; set maxOutputTokens higher, or turn thinking off in extraBody", limit)}
	case got.thought && !c.quirks.has(thinks):
		c.quirks |= thinks
	default:
		c.raises++
	}
	return &problem{action: actionResend}
}

// askAgain says what was wrong, since at temperature 0 the same request would get the same reply.
func (c *chatCall) askAgain(cause error) *problem {
	why := c.keys.Scrub(cause.Error())
	if c.reasks == maxReasks {
		return &problem{message: fmt.Sprintf("no usable reply in %d tries: %s", maxReasks+1, why)}
	}
	c.reasks++
	c.quirks |= needsSchema
	c.correction = fmt.Sprintf("\n\nReply %d was not usable: %s. Send only the JSON object, complete.", c.reasks, why)
	return &problem{action: actionResend}
}
