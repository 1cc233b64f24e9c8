package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

var errNoChoice = errors.New("the reply has no choice")

// completion is the part of a provider's reply that we use.
type completion struct {
	text, refusal, finish string
	// thought says that the model reasoned before it answered.
	thought bool
	// fromOllama goes by the reply, since Ollama may listen on any port.
	fromOllama bool
	tokens     []openai.LogProb
	usage      usage
}

func (c *Chat) complete(ctx context.Context, x *exchange, stream bool, messages []openai.ChatCompletionMessage) (completion, error) {
	request := openai.ChatCompletionRequest{Model: c.model.Name, Messages: messages}
	if stream {
		return c.completeStream(ctx, request)
	}
	response, err := c.api.CreateChatCompletion(ctx, request)
	// A mistyped member, such as a fractional `created`, leaves the rest decoded.
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return completion{}, err
	}
	if len(response.Choices) == 0 {
		return completion{}, errNoChoice
	}
	choice := response.Choices[0]
	got := completion{text: choice.Message.Content, refusal: choice.Message.Refusal, finish: string(choice.FinishReason)}
	for _, part := range choice.Message.MultiContent {
		got.text += part.Text
	}
	if choice.LogProbs != nil {
		got.tokens = choice.LogProbs.Content
	}
	got.thought = got.text == "" || choice.Message.ReasoningContent != "" || strings.Contains(got.text, "<think>")
	got.usage, got.fromOllama = usageOf(response.Usage), response.SystemFingerprint == "fp_ollama"
	got.usage.addVendorCounts(x.body)
	return got, nil
}

// completeStream serves the models that only stream.
func (c *Chat) completeStream(ctx context.Context, request openai.ChatCompletionRequest) (completion, error) {
	stream, err := c.api.CreateChatCompletionStream(ctx, request)
	if err != nil {
		return completion{}, err
	}
	defer stream.Close()
	var got completion
	var text strings.Builder
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) && got.finish != "" {
			got.text = text.String()
			return got, nil
		}
		if err != nil {
			return completion{}, err
		}
		if chunk.Usage != nil {
			got.usage = usageOf(*chunk.Usage)
		}
		for _, choice := range chunk.Choices {
			text.WriteString(choice.Delta.Content)
			got.refusal += choice.Delta.Refusal
			got.thought = got.thought || choice.Delta.ReasoningContent != ""
			if choice.FinishReason != "" {
				got.finish = string(choice.FinishReason)
			}
		}
	}
}

func usageOf(reported openai.Usage) usage {
	used := usage{input: reported.PromptTokens, output: reported.CompletionTokens}
	if used.input > 0 {
		// Gemini counts thinking only in the total.
		used.output = max(used.output, reported.TotalTokens-used.input)
	}
	if details := reported.PromptTokensDetails; details != nil {
		used.cached = details.CachedTokens
	}
	return used
}

// addVendorCounts reads the cache counts that go-openai has no field for.
func (u *usage) addVendorCounts(body []byte) {
	if !bytes.Contains(body, []byte(`"prompt_cache_hit_tokens"`)) && !bytes.Contains(body, []byte(`"cache_write_tokens"`)) {
		return
	}
	var reply struct {
		Usage struct {
			Hit     int `json:"prompt_cache_hit_tokens"`
			Written int `json:"cache_write_tokens"`
			Details struct {
				Written int `json:"cache_write_tokens"`
			} `json:"prompt_tokens_details"`
		}
	}
	_ = json.Unmarshal(body, &reply) // a count that cannot be read is billed at the full rate
	u.cached = max(u.cached, reply.Usage.Hit)
	u.written = max(reply.Usage.Written, reply.Usage.Details.Written)
}

// confidences returns, for each member of that name in the tokens' text, the probability of its value.
func confidences(tokens []openai.LogProb, member string) []float64 {
	if len(tokens) == 0 || member == "" {
		return nil
	}
	var joined strings.Builder
	for _, token := range tokens {
		joined.WriteString(token.Token)
	}
	text, name := joined.String(), `"`+member+`"`
	var found []float64
	token, tokenStart := 0, 0
	for at := 0; ; {
		offset := strings.Index(text[at:], name)
		if offset < 0 {
			return found
		}
		at += offset + len(name)
		rest, isMember := strings.CutPrefix(strings.TrimLeft(text[at:], " \t\r\n"), ":")
		if !isMember {
			continue
		}
		value := strings.TrimLeft(rest, " \t\r\n\"")
		start := len(text) - len(value)
		at = start + max(strings.IndexAny(value, "\",}"), 0)
		sum := 0.0
		for ; token < len(tokens) && tokenStart < at; token++ {
			if tokenStart += len(tokens[token].Token); tokenStart > start {
				sum += tokens[token].LogProb
			}
		}
		found = append(found, math.Round(math.Exp(min(sum, 0))*1e4)/1e4)
	}
}
