package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

const (
	smallestWindow = 512
	// slack allows for the few tokens that a server keeps beside a cut prompt.
	slack = 2
)

// overflow says how a server dropped part of a call without saying so, as Ollama does, or is empty.
func (c *chatCall) overflow(ctx context.Context, got completion) string {
	const fix = "; raise its context size (in Ollama, OLLAMA_CONTEXT_LENGTH)"
	used := got.usage
	if wasCut(c.prompt, used.input) {
		return fmt.Sprintf("the server read %d tokens of a prompt of about %d, so it cut the prompt"+fix, used.input, c.prompt.likely)
	}
	// Ollama also makes room for the reply by forgetting the start of the prompt. It is asked again, since its size may have been raised.
	if total, known := used.input+used.output, int(c.window.Load()); got.fromOllama && total >= known {
		window := cmp.Or(c.ollamaWindow(ctx), known)
		if c.window.Store(int64(window)); window > 0 && total >= window {
			return fmt.Sprintf("the prompt and the reply do not fit the server's %d tokens, so it cut the prompt"+fix, window)
		}
	}
	return ""
}

// wasCut tells a cut prompt from the count that the server reports, where its window is unknown.
func wasCut(prompt size, reported int) bool {
	if reported <= 0 {
		return false
	}
	// A cut prompt fills the window or, in later versions of Ollama, half of it.
	for window := 2048; window <= reported+slack; window *= 2 {
		if reported <= window && prompt.likely > window || reported == window+slack && prompt.likely > window*3/2 {
			return true
		}
	}
	// A tiny count for a modest prompt is a gateway's placeholder: no window is that small.
	plausible := reported >= smallestWindow-slack || prompt.least > 4*smallestWindow
	return plausible && reported < prompt.least*9/10
}

// ollamaWindow is the context size with which Ollama has loaded the model, or 0 if it does not say, as behind a gateway.
func (c *Chat) ollamaWindow(ctx context.Context) int {
	x := &exchange{}
	if c.fetch(ctx, x, strings.TrimSuffix(c.base, "/v1")+"/api/ps", nil) != nil {
		return 0
	}
	var loaded struct {
		Models []struct {
			Name   string
			Window int `json:"context_length"`
		}
	}
	_ = json.Unmarshal(x.body, &loaded) // what cannot be read names no model
	for _, model := range loaded.Models {
		if strings.EqualFold(model.Name, c.model.Name) || strings.EqualFold(model.Name, c.model.Name+":latest") {
			return model.Window
		}
	}
	return 0
}
