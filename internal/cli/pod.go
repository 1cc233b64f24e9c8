package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/jobs"
	"ragauge.dev/ragauge/internal/outbound"
	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/server"
	"ragauge.dev/ragauge/internal/source"
)

// The kubelet keeps the tail of a longer termination message, and the first problems matter most.
const podMessageBytes = 2000

// podWork is a pod's whole life. Only bad input may end it with an exit code that fails its Job for good.
type podWork func(ctx context.Context, a *app, link *remote.Pod, keys *outbound.Keys) error

func podCommands(a *app) []*cobra.Command {
	return []*cobra.Command{
		podCommand(a, "worker", "Score the cases of an EvalRun; its Job runs this", podWorker),
		podCommand(a, "fetch", "Read the source of an EvalDataset; its Job runs this", podFetch),
	}
}

func podCommand(a *app, name, short string, work podWork) *cobra.Command {
	var tokenFile, messageFile string
	cmd := &cobra.Command{
		Use: name, Short: short, Example: "  ragauge " + name, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			url := os.Getenv(remote.EnvURL)
			if url == "" {
				return fmt.Errorf("%s is not set; this command is for the Jobs that the operator makes", remote.EnvURL)
			}
			link, err := remote.NewPod(url, os.Getenv(remote.EnvCA), tokenFile, a.stderr)
			if err != nil {
				return err
			}
			keys := outbound.PodKeys()
			if err := work(cmd.Context(), a, link, keys); err != nil && !errors.Is(err, engine.ErrOver) {
				return podFailure(cmd.Context(), err, keys, messageFile)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&tokenFile, "token-file", server.TokenPath, "the `FILE` of the pod's token")
	cmd.Flags().StringVar(&messageFile, "termination-log", "/dev/termination-log", "the `FILE` that takes the cause of a failure")
	return cmd
}

// podFailure leaves the cause where the operator reads it, with no key in it.
func podFailure(ctx context.Context, err error, keys *outbound.Keys, messageFile string) error {
	message := outbound.PublicURL(keys.Mask(err.Error()))
	// The kubelet makes the file. Without one, the log has the same text.
	if file, err := os.OpenFile(messageFile, os.O_WRONLY|os.O_TRUNC, 0); err == nil {
		fmt.Fprint(file, strings.ToValidUTF8(message[:min(len(message), podMessageBytes)], ""))
		_ = file.Close()
	}
	if _, passing := errors.AsType[*exitError](err); passing || ctx.Err() != nil {
		return unavailable(errors.New(message))
	}
	if _, invalid := errors.AsType[*dataset.Problems](err); invalid {
		return &exitError{code: jobs.ExitInvalidData, cause: errors.New(message)}
	}
	return errors.New(message)
}

// podWorker tells the coordinator of whatever is wrong with the run itself, so any error here is worth another pod.
func podWorker(ctx context.Context, _ *app, link *remote.Pod, keys *outbound.Keys) error {
	if err := engine.Work(ctx, link, keys); err != nil {
		return unavailable(err)
	}
	return nil
}

func podFetch(ctx context.Context, a *app, link *remote.Pod, keys *outbound.Keys) error {
	var spec v1alpha1.EvalDatasetSpec
	if err := json.Unmarshal([]byte(os.Getenv(jobs.DatasetVariable)), &spec); err != nil {
		return fmt.Errorf("%s does not hold an EvalDataset's spec: %w", jobs.DatasetVariable, err)
	}
	in, cleanup, err := source.Open(ctx, &spec, source.Env{
		Keys: keys,
		ConfigMap: func(_ context.Context, s v1alpha1.ConfigMapSource) ([]byte, error) {
			return os.ReadFile(filepath.Join(jobs.ConfigMapsDir, s.Name, s.Key))
		},
		VolumePath: func(s v1alpha1.VolumeSource) string {
			// Rooted first, so that the path stays within the claim.
			return filepath.Join(jobs.ClaimsDir, s.ClaimName, filepath.Join("/", s.Path))
		},
	})
	defer cleanup()
	if err != nil {
		return err
	}
	version, err := link.Deliver(ctx, func(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
		return dataset.ReadEncoded(in, yield)
	})
	if _, refused := errors.AsType[*remote.Error](err); refused || errors.Is(err, remote.ErrUnavailable) {
		return unavailable(err)
	} else if err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "Stored %d cases as %s.\n", version.Cases, version.Digest)
	return err
}
