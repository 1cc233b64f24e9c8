package remote

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
)

// upload sends cases as they are read. If reading fails, the request breaks off before its summary and nothing is stored.
func (c *conn) upload(ctx context.Context, path string, head Upload, read Reader) (version v1alpha1.DatasetVersion, err error) {
	ctx, timer, cancel := watchdog(ctx)
	defer cancel()
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := writeUpload(writer, head, read, timer)
		writer.CloseWithError(err)
		written <- err
	}()
	body, err := c.post(ctx, path, reader)
	if err == nil {
		version, err = decode[v1alpha1.DatasetVersion](body)
	}
	reader.Close()
	if cause := <-written; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return version, cause
	}
	return version, err
}

func writeUpload(to io.Writer, head Upload, read Reader, watchdog *time.Timer) error {
	out := bufio.NewWriterSize(to, 64<<10)
	encoder := json.NewEncoder(out)
	if err := encoder.Encode(head); err != nil {
		return err
	}
	summary, err := read(func(_ *dataset.Case, line []byte) error {
		watchdog.Reset(streamPatience)
		_, _ = out.Write(line) // the writer keeps its first error
		return out.WriteByte('\n')
	})
	if err != nil {
		return err
	}
	watchdog.Reset(writeTimeout)
	_ = out.WriteByte('\n')
	if err := encoder.Encode(summary); err != nil {
		return err
	}
	return out.Flush()
}
