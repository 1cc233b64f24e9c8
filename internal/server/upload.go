package server

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/store"
)

const (
	maxUploadBytes = 16 << 30
	maxLineBytes   = 64 << 20
	// The version's author and note end up in the EvalDataset's status.
	maxNoteBytes = 2048
)

func (s *Server) receivePushed(w http.ResponseWriter, r *http.Request, who *caller) error {
	body, head, err := openUpload(w, r)
	if err != nil {
		return err
	}
	var set v1alpha1.EvalDataset
	if err := s.config.Reader.Get(r.Context(), client.ObjectKey{Namespace: who.namespace, Name: head.Dataset}, &set); apierrors.IsNotFound(err) || head.Dataset == "" {
		return refuse(http.StatusNotFound, "there is no EvalDataset %q in namespace %s", head.Dataset, who.namespace)
	} else if err != nil {
		return clusterDown("read the EvalDataset", err)
	}
	if !set.Spec.Pushed() {
		return refuse(http.StatusConflict, "EvalDataset %s reads its cases from elsewhere; to push them, set its source to {pushed: {}}", set.Name)
	}
	return s.keep(r.Context(), w, who, &set, head, remote.OriginPush, body)
}

func (s *Server) receiveFetched(w http.ResponseWriter, r *http.Request, who *caller) error {
	body, _, err := openUpload(w, r)
	if err != nil {
		return err
	}
	var set v1alpha1.EvalDataset
	if found, err := s.callers.find(r.Context(), who.namespace, who.owner.Name, who.owner.UID, &set); err != nil {
		return clusterDown("read the EvalDataset", err)
	} else if !found || set.Spec.Pushed() {
		return engine.ErrOver
	}
	return s.keep(r.Context(), w, who, &set, remote.Upload{}, who.job, body)
}

// keep stores an upload as the dataset's new snapshot. Tier and redaction come from the EvalDataset, never from the sender.
func (s *Server) keep(ctx context.Context, w http.ResponseWriter, who *caller, set *v1alpha1.EvalDataset, head remote.Upload, origin string, body *upload) error {
	stored, err := s.config.Store.Scope(who.scope).PutDataset(ctx, store.Upload{
		Name: set.Name, Origin: origin, Blind: set.Spec.Tier == v1alpha1.TierBlind,
		Version: cmp.Or(head.Version, set.Spec.Version),
		Author:  cmp.Or(head.Author, set.Spec.Owner),
		Note:    cmp.Or(head.Note, set.Spec.ChangeNote),
	}, func(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
		summary, err := body.cases(yield)
		if err == nil && !summary.Redact.Covers(set.Spec.Redact) {
			err = refuse(http.StatusConflict, "the cases were not redacted as EvalDataset %s asks; send them again", set.Name)
		}
		return summary, err
	})
	if err != nil {
		return err
	}
	return writeJSON(w, stored.Versions[0])
}

// upload reads the lines that remote.Upload describes.
type upload struct {
	lines    *bufio.Scanner
	response *http.ResponseController
}

func openUpload(w http.ResponseWriter, r *http.Request) (*upload, remote.Upload, error) {
	suspendDeadlines(w)
	body := &upload{lines: bufio.NewScanner(http.MaxBytesReader(w, r.Body, maxUploadBytes)), response: http.NewResponseController(w)}
	body.lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	var head remote.Upload
	if err := body.value(&head); err != nil {
		return nil, head, err
	}
	if len(head.Version)+len(head.Author)+len(head.Note) > maxNoteBytes {
		return nil, head, refuse(http.StatusBadRequest, "version, author and note are over %d bytes together; shorten the note", maxNoteBytes)
	}
	return body, head, nil
}

func (u *upload) line() ([]byte, error) {
	_ = u.response.SetReadDeadline(time.Now().Add(patience))
	if u.lines.Scan() {
		return u.lines.Bytes(), nil
	}
	err := cmp.Or(u.lines.Err(), io.ErrUnexpectedEOF)
	if _, over := errors.AsType[*http.MaxBytesError](err); over || errors.Is(err, bufio.ErrTooLong) {
		return nil, refuse(http.StatusRequestEntityTooLarge, "an upload holds at most %d GiB, and a case %d MiB", maxUploadBytes>>30, maxLineBytes>>20)
	}
	return nil, refuse(http.StatusBadRequest, "the upload broke off, and nothing was stored: %v", err)
}

func (u *upload) value(into any) error {
	line, err := u.line()
	if err != nil {
		return err
	}
	if err := json.Unmarshal(line, into); err != nil {
		return refuse(http.StatusBadRequest, "the upload is malformed: %v", err)
	}
	return nil
}

// cases yields the cases and returns their summary, whose arrival proves that none is missing.
func (u *upload) cases(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
	var summary dataset.Summary
	count := 0
	for {
		line, err := u.line()
		if err != nil {
			return summary, err
		}
		if len(line) == 0 {
			break
		}
		count++
		c, err := dataset.Decode(line)
		if err != nil {
			return summary, refuse(http.StatusBadRequest, "case %d of the upload is malformed: %v", count, err)
		}
		encoded, err := dataset.Encode(c) // a sender's own spelling of a case is not stored
		if err == nil {
			err = yield(c, encoded)
		}
		if err != nil {
			return summary, err
		}
	}
	if err := u.value(&summary); err != nil {
		return summary, err
	}
	_ = u.response.SetReadDeadline(time.Time{})
	if summary.Cases != count || summary.Digest == "" {
		return summary, refuse(http.StatusBadRequest, "the upload's summary does not describe its cases; use a CLI of the operator's version")
	}
	return summary, nil
}
