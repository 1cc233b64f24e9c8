package store

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"errors"
	"sync"

	json "github.com/goccy/go-json"
	"github.com/klauspost/compress/zstd"

	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/judge"
)

// Texts travel between store and workers packed, so the coordinator never has to parse one.

const (
	maxUnpacked = 256 << 20
	// Below this size, compressing costs much and saves little.
	shortText = 1 << 10
	// plainMark comes before a text that is not compressed. No zstd frame starts with it.
	plainMark = 0
)

var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		return must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(128<<10), zstd.WithLowerEncoderMem(true)))
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(2), zstd.WithDecoderMaxMemory(maxUnpacked)))
	})
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err) // the options are constants
	}
	return value
}

func pack(text []byte) []byte {
	if len(text) < shortText {
		return append([]byte{plainMark}, text...)
	}
	return encoder().EncodeAll(text, make([]byte, 0, len(text)/2+64))
}

// buffers hold unpacked texts while they are parsed. Fresh ones would be a third of all that a report allocates.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// unpack hands a text to parse, which must keep no part of it.
func unpack(packed []byte, parse func(text []byte) error) (err error) {
	if len(packed) > 0 && packed[0] == plainMark {
		return parse(packed[1:])
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	if *buffer, err = decoder().DecodeAll(packed, (*buffer)[:0]); err != nil {
		return err
	}
	return parse(*buffer)
}

// UnpackCase reads a stored case.
func UnpackCase(packed []byte) (c *dataset.Case, err error) {
	err = unpack(packed, func(text []byte) (err error) {
		c, err = dataset.Decode(text)
		return err
	})
	return c, err
}

// PackAnswers packs a target's outputs, one a repeat. They are written as cases, so a recorded case is a valid answer too.
func PackAnswers(outputs []dataset.Output) ([]byte, error) {
	var lines []byte
	for _, output := range outputs {
		line, err := dataset.Encode(&dataset.Case{Output: output})
		if err != nil {
			return nil, err
		}
		lines = append(append(lines, bytes.TrimSpace(line)...), '\n')
	}
	return pack(lines), nil
}

// UnpackAnswers reads what PackAnswers wrote.
func UnpackAnswers(packed []byte) ([]dataset.Output, error) {
	if packed == nil {
		return nil, nil
	}
	var outputs []dataset.Output
	err := unpack(packed, func(text []byte) error {
		for line := range bytes.Lines(text) {
			c, err := dataset.Decode(line)
			if err != nil {
				return err
			}
			outputs = append(outputs, c.Output)
		}
		return nil
	})
	return outputs, err
}

// WithAnswer returns the case with another output than its recorded one. People's labels were about the recorded one, so they go.
func WithAnswer(c *dataset.Case, output dataset.Output) *dataset.Case {
	answered := *c
	answered.Output, answered.Labels, answered.ClaimLabels = output, nil, nil
	return &answered
}

// PackFindings packs a judge's findings; nil stays nil.
func PackFindings(findings *judge.Findings) ([]byte, error) {
	if findings == nil {
		return nil, nil
	}
	text, err := json.Marshal(findings)
	return pack(text), err
}

func unpackFindings(packed []byte) (*judge.Findings, error) {
	if packed == nil {
		return nil, nil
	}
	findings := new(judge.Findings)
	return findings, unpack(packed, func(text []byte) error { return json.Unmarshal(text, findings) })
}

func (sc *Scope) hash(data []byte) []byte {
	sum := sha256.New()
	sum.Write([]byte(sc.id + "\x00"))
	sum.Write(data)
	return sum.Sum(nil)[:20]
}

// putText stores a packed text unless the scope has it already, and returns its id. A nil text has none.
func (sc *Scope) putText(t *tx, packed []byte) (sql.NullInt64, error) {
	if packed == nil {
		return sql.NullInt64{}, nil
	}
	hash, id := sc.hash(packed), sql.NullInt64{Valid: true}
	inserted, err := t.result("INSERT INTO texts (scope, hash, body) VALUES (?, ?, ?) ON CONFLICT (hash) DO NOTHING", sc.id, hash, packed)
	if err != nil {
		return id, err
	}
	count, err := inserted.RowsAffected()
	if count == 0 {
		return id, errors.Join(err, t.row("SELECT id FROM texts WHERE hash = ?", hash).Scan(&id))
	}
	id.Int64, err = inserted.LastInsertId()
	return id, err
}
