//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"ragauge.dev/ragauge/internal/testkit/standin"
)

// mock is the one judge of every tool. A path's first part names the tool's family, and so the shape of the replies.
type mock struct {
	url    string
	server *http.Server
	// slots holds every tool to the same number of calls in flight, however it counts its own concurrency.
	slots chan struct{}

	mu      sync.Mutex
	latency time.Duration
	keep    bool
	standIn http.Handler
	real    *realModel
	seen    traffic
}

// traffic is what the judge saw of one run.
type traffic struct {
	chats, embeddings, peak, replyTokens int
	// prompts are the chat requests, kept so that their tokens are counted after the run.
	prompts [][]byte
	// refused is the first request that got no proper reply.
	refused error
}

func (t traffic) calls() int { return t.chats + t.embeddings }

func startMock(inFlight int) (*mock, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	m := &mock{url: "http://" + listener.Addr().String(), slots: make(chan struct{}, inFlight)}
	m.server = &http.Server{Handler: m, ReadTimeout: time.Minute}
	m.begin(0, false)
	go m.server.Serve(listener) //nolint:errcheck // a tool that cannot reach it fails
	return m, nil
}

func (m *mock) close() { m.server.Close() }

func (m *mock) baseURL(family string) string { return m.url + "/" + family + "/v1" }

// begin starts the counts again.
func (m *mock) begin(latency time.Duration, keepPrompts bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latency, m.keep, m.real, m.seen = latency, keepPrompts, nil, traffic{}
	m.standIn = http.StripPrefix("/"+ragauge, standin.Handler(standin.Options{}))
}

// relayTo has a real model answer the chat calls, until the next begin.
func (m *mock) relayTo(model *realModel) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.real = model
}

func (m *mock) relay(r *http.Request, model *realModel, body []byte) ([]byte, error) {
	reply, tokens, err := model.ask(r.Context(), body)
	if err != nil && r.Context().Err() != nil {
		// As a cancellation it would pass for the user's interrupt, and go unreported.
		err = errors.New("the tool stopped waiting for the model, so a reply went uncounted; raise the tool's timeout")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seen.replyTokens += tokens
	return reply, err
}

func (m *mock) traffic() traffic {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.seen
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the caller has gone
	}
	m.slots <- struct{}{}
	embedding := strings.HasSuffix(r.URL.Path, "/embeddings")
	latency, standIn, model := m.arrive(body, embedding)
	due := time.Now().Add(latency)

	var reply []byte
	switch family, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/"); {
	case model != nil && !embedding:
		reply, err = m.relay(r, model, body)
	case family == ragauge:
		reply, err = askStandIn(standIn, r, body)
	case embedding:
		reply, err = embedTexts(body)
	default:
		reply, err = answerPeer(family, body)
	}
	time.Sleep(time.Until(due))
	<-m.slots

	if err != nil {
		m.refuse(err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", fmt.Sprint(len(reply)))
	_, _ = w.Write(reply) // a tool that misses a reply fails its own check
}

func (m *mock) arrive(body []byte, embedding bool) (time.Duration, http.Handler, *realModel) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seen.peak = max(m.seen.peak, len(m.slots))
	if embedding {
		m.seen.embeddings++
	} else if m.seen.chats++; m.keep {
		m.seen.prompts = append(m.seen.prompts, body)
	}
	return m.latency, m.standIn, m.real
}

func (m *mock) refuse(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.seen.refused == nil {
		m.seen.refused = fmt.Errorf("the mock judge refused a request: %w", err)
	}
}

func askStandIn(standIn http.Handler, r *http.Request, body []byte) ([]byte, error) {
	r.Body = io.NopCloser(bytes.NewReader(body))
	reply := httptest.NewRecorder()
	if standIn.ServeHTTP(reply, r); reply.Code != http.StatusOK {
		return nil, fmt.Errorf("%d %s", reply.Code, reply.Body)
	}
	return reply.Body.Bytes(), nil
}

// chatRequest is the part of a chat request that a model reads.
type chatRequest struct {
	Model    string
	Messages []struct{ Content content }
	Format   struct {
		JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
	} `json:"response_format"`
	Tools json.RawMessage
}

// content is a message's text, sent whole or in parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Text content }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		*c += part.Text
	}
	return err
}
