package llm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/outbound"
)

const (
	defaultTimeout = 2 * time.Minute
	maxReplyBytes  = 64 << 20
)

var errStatus = errors.New("the reply has an error status")

// endpoint is one model's address, credentials and recent health.
type endpoint struct {
	model    v1alpha1.Model
	provider provider
	// base has no query; query is added to every request.
	base, query string
	// identity goes into every cache key. It holds no secret.
	identity string
	headers  http.Header
	client   *outbound.Client
	keys     *outbound.Keys
	meter    Meter
	health   health
}

func newEndpoint(model v1alpha1.Model, keys *outbound.Keys, meter Meter) (*endpoint, error) {
	base, from, err := locate(model)
	if err != nil {
		return nil, err
	}
	headers, err := headersOf(model, from, keys)
	if err != nil {
		return nil, err
	}
	client, err := outbound.NewClient(model.Connection, defaultTimeout)
	if err != nil {
		return nil, err
	}
	e := &endpoint{model: model, provider: from, query: base.RawQuery, headers: headers, client: client, keys: keys, meter: meter}
	e.base = (&url.URL{Scheme: base.Scheme, Host: base.Host, Path: base.Path}).String()
	e.identity = base.String() + "\n" + model.Name
	// A gateway may choose the model by a header.
	for _, header := range model.Headers {
		if header.SecretKeyRef == nil && http.CanonicalHeaderKey(header.Name) != "Authorization" {
			e.identity += "\n" + header.Name + ":" + header.Prefix + header.Value
		}
	}
	return e, nil
}

func headersOf(model v1alpha1.Model, from provider, keys *outbound.Keys) (http.Header, error) {
	key, err := keys.Get(model.APIKeySecretRef)
	if err != nil {
		return nil, err
	}
	own, err := keys.Headers(model.Connection)
	if err != nil {
		return nil, err
	}
	headers := http.Header{}
	switch {
	case key == "":
	case from == providerAzure:
		headers.Set(openai.AzureAPIKeyHeader, key)
	default:
		headers.Set("Authorization", "Bearer "+key)
	}
	maps.Copy(headers, own)
	return headers, nil
}

// openAI returns a go-openai client whose requests pass through Do.
func (e *endpoint) openAI() *openai.Client {
	config := openai.DefaultConfig("")
	config.BaseURL, config.HTTPClient = e.base, e
	// Do has read the whole reply by then, so a stream's keep-alive lines need no limit of their own.
	config.EmptyMessagesLimit = maxReplyBytes
	return openai.NewClientWithConfig(config)
}

// cacheKey hashes the endpoint and the parts of a request.
func (e *endpoint) cacheKey(parts ...string) string {
	hash := sha256.New()
	for _, part := range append(parts, e.identity) {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// exchange carries what go-openai can neither send nor return, for one request.
type exchange struct {
	// fields are added to the request's JSON object.
	fields []byte
	// status is 0 until a whole reply has been read.
	status int
	header http.Header
	body   []byte
}

type exchangeKey struct{}

func (x *exchange) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, x)
}

// fetch posts a JSON object or, with none, gets the URL. The reply is in x.
func (e *endpoint) fetch(ctx context.Context, x *exchange, url string, object []byte) error {
	method := http.MethodGet
	if object != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(x.in(ctx), method, url, bytes.NewReader(object))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	_, err = e.Do(request) //nolint:bodyclose // Do has read and closed it
	return err
}

// Do sends one request: it adds the exchange's fields and the endpoint's headers, and keeps the whole reply.
func (e *endpoint) Do(request *http.Request) (*http.Response, error) {
	x := request.Context().Value(exchangeKey{}).(*exchange)
	if len(x.fields) > 0 {
		if err := addFields(request, x.fields); err != nil {
			return nil, err
		}
	}
	request.URL.RawQuery = e.query
	maps.Copy(request.Header, e.headers)
	response, err := e.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if x.body, err = outbound.ReadAll(response.Body, maxReplyBytes); err != nil {
		return nil, err
	}
	x.status, x.header = response.StatusCode, response.Header
	if x.status >= http.StatusMultipleChoices {
		return nil, errStatus
	}
	response.Body = io.NopCloser(bytes.NewReader(x.body))
	return response, nil
}

func addFields(request *http.Request, fields []byte) error {
	object := bytes.NewBuffer(make([]byte, 0, int(request.ContentLength)+len(fields)+bytes.MinRead))
	if _, err := object.ReadFrom(request.Body); err != nil {
		return err
	}
	body := object.Bytes()
	body = append(append(body[:bytes.LastIndexByte(body, '}')], fields...), '}')
	request.ContentLength = int64(len(body))
	request.Body = io.NopCloser(bytes.NewReader(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	return nil
}
