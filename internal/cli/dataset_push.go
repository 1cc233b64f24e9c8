package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/remote"
)

// The operator makes a namespace's accounts when it sees the first resource there.
const pushAccountWait = 20 * time.Second

type pushOptions struct {
	cluster             clusterFlags
	files               datasetFlags
	output              outputFlag
	tier, version, note string
}

func datasetPushCommand(a *app) *cobra.Command {
	o := &pushOptions{}
	cmd := &cobra.Command{
		Use:   "push NAME [FILE...]",
		Short: "Upload cases as the new snapshot of an EvalDataset",
		Long: "Push reads the files here and sends their cases to the operator, so a set of any size needs no ConfigMap or web server. " +
			"It creates the EvalDataset, with the source {pushed: {}}, if there is none. An existing one's settings for reading and redaction apply, " +
			"and text is redacted before it leaves this machine.",
		Example: `  ragauge dataset push support cases.xlsx -n search --version 2027-01 --note "Billing questions added"
  ragauge dataset push holdout holdout.jsonl --tier Blind`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), a, args[0], args[1:]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.tier, "tier", "", "the `TIER`: Smoke, Regression or Blind (default: the EvalDataset's, or Regression)")
	flags.StringVar(&o.version, "version", "", "your `NAME` for this content, such as 2027-01")
	flags.StringVar(&o.note, "note", "", "the `TEXT` that says why this version differs from the last")
	o.files.bind(flags)
	o.cluster.bind(flags)
	o.output.bind(cmd)
	return cmd
}

func (o *pushOptions) run(ctx context.Context, a *app, name string, paths []string) error {
	in, err := o.files.input(paths...)
	if err != nil {
		return err
	}
	if len(in.Cases) == 0 && in.Qrels == nil {
		return errors.New("name the EvalDataset and then the file of cases, as in: ragauge dataset push support cases.jsonl")
	}
	cluster, err := o.cluster.connect()
	if err != nil {
		return err
	}
	set, created, err := o.prepare(ctx, cluster, name, &in)
	if err != nil {
		return err
	}
	archive, err := pushOpen(ctx, cluster, created)
	if err != nil {
		return clusterExit(err)
	}
	defer archive.Close()

	var summary dataset.Summary
	upload := remote.Upload{Dataset: name, Version: o.version, Author: pushAuthor(ctx, cluster), Note: o.note}
	version, err := archive.Push(ctx, upload, func(yield func(*dataset.Case, []byte) error) (_ dataset.Summary, err error) {
		summary, err = dataset.ReadEncoded(in, yield)
		return summary, err
	})
	if err != nil {
		return clusterExit(err)
	}
	if err := o.describe(ctx, cluster, set); err != nil {
		return clusterError("the cases are stored, but the EvalDataset could not take their version and note", err)
	}
	datasetPrintMapping(a.stderr, summary)
	if o.output == "json" {
		return printJSON(a.stdout, version)
	}
	_, err = fmt.Fprintf(a.stdout, "EvalDataset %s/%s has %d cases (%d added, %d changed, %d removed since the snapshot before), digest %.12s.\n",
		cluster.Namespace, name, version.Cases, version.Added, version.Changed, version.Removed, version.Digest)
	return err
}

// prepare finds the EvalDataset and takes its settings, or creates it once the files have proved readable.
func (o *pushOptions) prepare(ctx context.Context, cluster *remote.Cluster, name string, in *dataset.Input) (set *v1alpha1.EvalDataset, created bool, err error) {
	tier, err := parseTier(o.tier)
	if err != nil {
		return nil, false, err
	}
	set = &v1alpha1.EvalDataset{}
	if err := cluster.Get(ctx, cluster.Key(name), set); err == nil {
		if tier != "" && tier != set.Spec.Tier {
			return nil, false, fmt.Errorf("EvalDataset %s has tier %s; change its spec.tier, or leave out --tier", name, set.Spec.Tier)
		}
		in.Inherit(dataset.SettingsOf(&set.Spec))
		return set, false, nil
	} else if !apierrors.IsNotFound(err) {
		return nil, false, clusterError("read EvalDataset "+name, err)
	}
	if _, err := dataset.Read(*in, func(*dataset.Case) error { return ctx.Err() }); err != nil {
		return nil, false, err
	}
	set.ObjectMeta = metav1.ObjectMeta{Namespace: cluster.Namespace, Name: name}
	set.Spec = v1alpha1.EvalDatasetSpec{
		Tier: tier, Version: o.version, ChangeNote: o.note, Redact: in.Redact,
		Source: &v1alpha1.Source{Pushed: &v1alpha1.PushedSource{}},
	}
	if err := cluster.Create(ctx, set); err != nil {
		return nil, false, clusterError("create EvalDataset "+name, err)
	}
	return set, true, nil
}

func pushOpen(ctx context.Context, cluster *remote.Cluster, created bool) (archive *remote.Archive, err error) {
	deadline := time.Now().Add(pushAccountWait)
	waitErr := wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		archive, err = cluster.Open(ctx, true)
		return !created || !errors.Is(err, remote.ErrNotServed) || time.Now().After(deadline), nil
	})
	return archive, cmp.Or(err, waitErr)
}

// pushAuthor is who the cluster takes the user for. If it will not say, the dataset's owner stands in.
func pushAuthor(ctx context.Context, cluster *remote.Cluster) string {
	var review authenticationv1.SelfSubjectReview
	_ = cluster.Create(ctx, &review)
	return review.Status.UserInfo.Username
}

// describe puts version and note into the spec, which is where runs take their provenance from.
func (o *pushOptions) describe(ctx context.Context, cluster *remote.Cluster, set *v1alpha1.EvalDataset) error {
	before := set.DeepCopy()
	set.Spec.Version, set.Spec.ChangeNote = cmp.Or(o.version, set.Spec.Version), cmp.Or(o.note, set.Spec.ChangeNote)
	if set.Spec.Version == before.Spec.Version && set.Spec.ChangeNote == before.Spec.ChangeNote {
		return nil
	}
	return cluster.Patch(ctx, set, client.MergeFrom(before))
}
