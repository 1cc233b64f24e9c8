// Package remote is the client of the results API, for people and for the pods of a Job. It also defines what goes over the wire.
//
// Every call is a POST of one JSON value to its own path. Cases and scores travel as a stream of frames, one a line.
package remote

import (
	"errors"
	"net/http"

	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/result"
)

// The paths that a viewer may call.
const (
	PathStatus      = "/v1/status"
	PathRuns        = "/v1/runs"
	PathRun         = "/v1/run"
	PathScores      = "/v1/scores"
	PathCases       = "/v1/cases"
	PathBaseline    = "/v1/baseline"
	PathLabels      = "/v1/labels"
	PathCalibration = "/v1/calibration"
)

// The paths that need an editor.
const (
	PathUnblind         = "/v1/unblind"
	PathSetBaseline     = "/v1/set-baseline"
	PathAddLabels       = "/v1/add-labels"
	PathSaveCalibration = "/v1/save-calibration"
	PathEraseRun        = "/v1/erase-run"
	PathEraseDataset    = "/v1/erase-dataset"
	PathPush            = "/v1/push"
)

// The paths for the pods of a Job. None names a run or a dataset: the pod's token decides that.
const (
	PathJoin    = "/v1/worker/join"
	PathSync    = "/v1/worker/sync"
	PathAdmit   = "/v1/worker/admit"
	PathSettle  = "/v1/worker/settle"
	PathFetched = "/v1/fetched"
)

// How pods and people find the API.
const (
	// EnvURL and EnvCA are set on a Job's container.
	EnvURL = "RAGAUGE_API_URL"
	EnvCA  = "RAGAUGE_API_CA"
	// AnnotationService on the viewer and editor accounts is the operator's Service, as NAMESPACE/NAME:PORT.
	AnnotationService = "ragauge.dev/service"
	// AnnotationCA on the same accounts is the PEM certificate that signs the API's.
	AnnotationCA = "ragauge.dev/ca"
)

// Query holds the arguments of a call on an archive. Each call reads only its own.
type Query struct {
	Run         string             `json:"run,omitempty"`
	Gate        string             `json:"gate,omitempty"`
	Dataset     string             `json:"dataset,omitempty"`
	IDs         []string           `json:"ids,omitempty"`
	Count       int                `json:"count,omitempty"`
	Reason      string             `json:"reason,omitempty"`
	Labels      []result.Label     `json:"labels,omitempty"`
	Calibration result.Calibration `json:"calibration,omitzero"`
}

// Status is the operator's account of itself.
type Status struct {
	Version string `json:"version"`
	// StoreError is why the store's last write failed; empty when writes work.
	StoreError string `json:"storeError,omitempty"`
	// Push is nil unless the operator pushes alerts.
	Push *Push `json:"push,omitempty"`
}

// Push is how the latest push to Alertmanager went.
type Push struct {
	Error string `json:"error,omitempty"`
}

// Frame is one line of a streamed reply. A stream that stops without End or Error was cut short.
type Frame[T any] struct {
	Item  *T     `json:"item,omitempty"`
	Error *Error `json:"error,omitempty"`
	End   bool   `json:"end,omitempty"`
}

// OriginPush is the origin of a snapshot that came from `ragauge dataset push`. That of a fetched one is the name of its Job.
const OriginPush = "push"

// Upload is the first line of an uploaded dataset. Its cases follow, one a line, then an empty line and their dataset.Summary.
// A fetch Job leaves it empty.
type Upload struct {
	Dataset string `json:"dataset,omitempty"`
	Version string `json:"version,omitempty"`
	Author  string `json:"author,omitempty"`
	Note    string `json:"note,omitempty"`
}

// Reader yields a dataset's cases, as dataset.ReadEncoded does.
type Reader = func(yield func(c *dataset.Case, encoded []byte) error) (dataset.Summary, error)

// ErrUnavailable reports that the API could not be reached, or cannot answer just now.
var ErrUnavailable = errors.New("the results API is unavailable")

// Error is the API's own answer to a call that failed.
type Error struct {
	// Status is the HTTP status, repeated so that a proxy's answer is never taken for the API's.
	Status  int    `json:"ragaugeStatus"`
	Message string `json:"message"`
}

var sentinels = map[int]error{
	http.StatusNotFound:           result.ErrNotFound,
	http.StatusConflict:           result.ErrRefused,
	http.StatusGone:               engine.ErrOver,
	http.StatusServiceUnavailable: ErrUnavailable,
}

func (e *Error) Error() string { return e.Message }

// Unwrap gives back the sentinel that ErrorOf found.
func (e *Error) Unwrap() error { return sentinels[e.Status] }

// ErrorOf puts an error into its wire form.
func ErrorOf(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	for status, sentinel := range sentinels {
		if errors.Is(err, sentinel) {
			return &Error{Status: status, Message: err.Error()}
		}
	}
	return &Error{Status: http.StatusInternalServerError, Message: err.Error()}
}
