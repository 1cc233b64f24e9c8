package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/laptop"
	"ragauge.dev/ragauge/internal/outbound"
	"ragauge.dev/ragauge/internal/store"
)

func runCommand(a *app) *cobra.Command {
	var o runOptions
	command := &cobra.Command{
		Use:   "run",
		Short: "Score a system here, with no cluster",
		Long: "Run scores a file of cases, or the manifests that a cluster would run, with the same engine.\n\n" +
			"With no EvalRun or EvalSchedule among the files, the judge comes from LLM_BASE_URL, LLM_MODEL and LLM_API_KEY.\n" +
			"A Secret's key is read from the environment variable of that name; .env is read too.\n" +
			"EVAL_DATA_PATH names the cases and REPORT_OUTPUT_PATH the results file when no flag does.\n" +
			"After an interruption, the same command goes on where it stopped.",
		Example: `  ragauge run -f config/samples/quickstart
  ragauge run --data cases.xlsx --min hit@5=0.8 --out results
  ragauge run --qrels qrels.txt --ranking run.txt --metrics ndcg@10,map -o json
  ragauge run -f eval.yaml --set target.http.url=http://localhost:8080/ask --probe
  ragauge run -f gate.yaml --data today.jsonl --baseline baseline.jsonl`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command.Context(), a) },
	}
	o.bind(command.Flags())
	o.output.bind(command)
	command.MarkFlagsMutuallyExclusive("dry-run", "probe")
	return command
}

func (o *runOptions) run(ctx context.Context, a *app) error {
	request, in, cleanup, err := o.request(ctx, a)
	defer cleanup()
	switch {
	case err != nil:
		return err
	case o.probe:
		return runProbe(ctx, a, &request, in)
	case o.dryRun:
		return runEstimate(a, &request, in, o.output)
	}
	if err := runCheckKeys(&request.Spec); err != nil {
		return err
	}
	s, err := runOpenStore(ctx, o.store)
	if err != nil {
		return err
	}
	defer s.Close()
	upload := store.Upload{Name: request.Dataset.Name, Version: request.Dataset.Version, Author: request.Dataset.Owner, Blind: request.Dataset.Tier == v1alpha1.TierBlind}
	stored, err := s.Scope(store.Local).PutDataset(ctx, upload, func(yield func(*dataset.Case, []byte) error) (dataset.Summary, error) {
		return dataset.ReadEncoded(in, yield)
	})
	if err != nil {
		return runStoreError(ctx, err)
	}
	request.Dataset.Digest = stored.Summary.Digest
	stored.Summary.Warnings = nil // the result's notes have them
	datasetPrintMapping(a.stderr, stored.Summary)
	if err := laptop.Identify(ctx, s, &request, o.fresh); err != nil {
		return unavailable(err)
	}
	return runToVerdict(ctx, a, s, request, runOutputs{format: o.output, dir: o.out, results: os.Getenv("REPORT_OUTPUT_PATH")})
}

// rerunLocal starts a new attempt of a run in a local store.
func rerunLocal(ctx context.Context, a *app, storeDir, run string, failedOnly bool, output outputFlag) error {
	s, err := store.Open(ctx, storeDir)
	if err != nil {
		return err
	}
	defer s.Close()
	request, err := laptop.Again(ctx, s, run, failedOnly)
	if err == nil {
		err = runCheckKeys(&request.Spec)
	}
	if err != nil {
		return err
	}
	return runToVerdict(ctx, a, s, request, runOutputs{format: output})
}

func runToVerdict(ctx context.Context, a *app, s *store.Store, request engine.Request, outputs runOutputs) error {
	if err := outputs.prepare(); err != nil {
		return err
	}
	if request.Resume {
		fmt.Fprintf(a.stderr, "Going on with %s, which did not finish; --fresh starts anew.\n", request.Name)
	}
	defer runPace.keep()()
	bar := newProgress(a.stderr)
	result, err := laptop.Run(ctx, s, request, bar.show)
	bar.clear()
	if err != nil {
		return unavailable(err)
	}
	// An interrupted run still reports what it has.
	if err := outputs.write(context.WithoutCancel(ctx), a, s.Scope(store.Local), result); err != nil {
		return err
	}
	return verdictExit(result)
}

func runCheckKeys(spec *v1alpha1.RunSpec) error {
	var problems []error
	for _, ref := range spec.SecretRefs() {
		_, err := outbound.LaptopKeys().Get(&ref)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// runOpenStore keeps a store that it creates out of Git, since it holds the cases' text.
func runOpenStore(ctx context.Context, dir string) (*store.Store, error) {
	_, statErr := os.Stat(dir)
	s, err := store.Open(ctx, dir)
	if err == nil && errors.Is(statErr, os.ErrNotExist) {
		_ = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600) // a courtesy
	}
	return s, runStoreError(ctx, err)
}

func runStoreError(ctx context.Context, err error) error {
	if err != nil && (errors.Is(err, store.ErrFull) || ctx.Err() != nil) {
		return unavailable(err)
	}
	return err
}
