package llm

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"strings"

	json "github.com/goccy/go-json"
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
	tokens     []token
	usage      usage
}

// chatReply names only what we use, and leaves open what providers disagree on.
// Through go-openai's own types, a request and its reply would take a seventh of a run's CPU.
type chatReply struct {
	Fingerprint any `json:"system_fingerprint"`
	Choices     []struct {
		Finish  any `json:"finish_reason"`
		Message struct {
			Content   any `json:"content"`
			Refusal   any `json:"refusal"`
			Reasoning any `json:"reasoning_content"`
		} `json:"message"`
		LogProbs json.RawMessage `json:"logprobs"`
	} `json:"choices"`
	Usage json.RawMessage `json:"usage"`
}

type token struct {
	Token   string  `json:"token"`
	LogProb float64 `json:"logprob"`
}

func (c *Chat) complete(ctx context.Context, x *exchange, stream bool, system, user string) (completion, error) {
	if stream {
		return c.completeStream(x.in(ctx), openai.ChatCompletionRequest{Model: c.model.Name, Messages: []openai.ChatCompletionMessage{
			{Role: openai.ChatMessageRoleSystem, Content: system}, {Role: openai.ChatMessageRoleUser, Content: user},
		}})
	}
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	body, _ := json.Marshal(struct { // strings always encode
		Model    string    `json:"model"`
		Messages []message `json:"messages"`
	}{c.model.Name, []message{{openai.ChatMessageRoleSystem, system}, {openai.ChatMessageRoleUser, user}}})
	if err := c.fetch(ctx, x, c.base+"/chat/completions", body); err != nil {
		return completion{}, err
	}
	return readCompletion(x.body)
}

func readCompletion(body []byte) (completion, error) {
	var reply chatReply
	if err := json.Unmarshal(body, &reply); err != nil || len(reply.Choices) == 0 {
		return completion{}, cmp.Or(err, errNoChoice)
	}
	choice := reply.Choices[0]
	got := completion{
		text: textOf(choice.Message.Content), refusal: textOf(choice.Message.Refusal), finish: textOf(choice.Finish),
		usage: readUsage(reply.Usage), fromOllama: reply.Fingerprint == "fp_ollama",
	}
	got.thought = got.text == "" || textOf(choice.Message.Reasoning) != "" || strings.Contains(got.text, "<think>")
	var logProbs struct {
		Content []token `json:"content"`
	}
	if json.Unmarshal(choice.LogProbs, &logProbs) == nil {
		got.tokens = logProbs.Content
	}
	return got, nil
}

// textOf reads a text, or a list of parts. Anything else is empty.
func textOf(member any) string {
	text, _ := member.(string)
	parts, _ := member.([]any)
	for _, part := range parts {
		fields, _ := part.(map[string]any)
		piece, _ := fields["text"].(string)
		text += piece
	}
	return text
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
			object, _ := json.Marshal(chunk.Usage) // numbers always encode
			got.usage = readUsage(object)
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

func readUsage(object []byte) usage {
	var reported struct {
		Input   float64 `json:"prompt_tokens"`
		Output  float64 `json:"completion_tokens"`
		Total   float64 `json:"total_tokens"`
		Hit     float64 `json:"prompt_cache_hit_tokens"`
		Written float64 `json:"cache_write_tokens"`
		Details struct {
			Cached  float64 `json:"cached_tokens"`
			Written float64 `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
	}
	_ = json.Unmarshal(object, &reported) // a count that cannot be read is estimated, or billed at the full rate
	if reported.Input > 0 {
		// Gemini counts thinking only in the total.
		reported.Output = max(reported.Output, reported.Total-reported.Input)
	}
	return usage{
		input: int(reported.Input), output: int(reported.Output),
		cached: int(max(reported.Details.Cached, reported.Hit)), written: int(max(reported.Written, reported.Details.Written)),
	}
}

// confidences returns, for each member of that name in the tokens' text, the probability of its value.
func confidences(tokens []token, member string) []float64 {
	if len(tokens) == 0 || member == "" {
		return nil
	}
	var joined strings.Builder
	for _, each := range tokens {
		joined.WriteString(each.Token)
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
