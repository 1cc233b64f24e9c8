package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/result"
	"ragauge.dev/ragauge/internal/store"
)

// archiveDefaultDir is where `ragauge run` keeps its store.
const archiveDefaultDir = ".ragauge"

var errNoCluster = errors.New("no cluster is set up; set KUBECONFIG, or pass --kubeconfig")

// clusterFlags pick a cluster and a namespace, as kubectl's do.
type clusterFlags struct {
	namespace, context, kubeconfig string
}

func (f *clusterFlags) bind(flags *pflag.FlagSet) {
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the `NAMESPACE` in the cluster (default: the context's)")
	flags.StringVar(&f.context, "context", "", "the kubeconfig context's `NAME`")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig `FILE`")
}

// clusterQuiet keeps the libraries from also logging the errors that they return.
var clusterQuiet = sync.OnceFunc(func() {
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())
})

// connect reads the kubeconfig or, in a pod, its account.
func (f *clusterFlags) connect() (*remote.Cluster, error) {
	clusterQuiet()
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errNoCluster
	} else if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	return remote.NewCluster(config, cmp.Or(f.namespace, namespace))
}

// archiveFlags pick where results are read: a local store, or a namespace of a cluster.
type archiveFlags struct {
	clusterFlags
	store   string
	cluster bool
}

func (f *archiveFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&f.store, "store", "", "the local store's `DIR` (default: "+archiveDefaultDir+" if it exists, else the cluster)")
	flags.BoolVar(&f.cluster, "cluster", false, "use the cluster even though "+archiveDefaultDir+" exists; -n, --context and --kubeconfig imply it")
	f.clusterFlags.bind(flags)
}

// localDir returns the folder of the local store that is meant, or "" when the cluster is.
func (f *archiveFlags) localDir() (string, error) {
	switch cluster := f.wantsCluster(); {
	case cluster && f.store != "":
		return "", errors.New("--store names a local store, and the other flags a cluster; give one or the other")
	case f.store != "":
		return f.store, archiveMustExist(f.store)
	case !cluster && archiveExists(archiveDefaultDir):
		return archiveDefaultDir, nil
	}
	return "", nil
}

func (f *archiveFlags) wantsCluster() bool { return f.cluster || f.clusterFlags != clusterFlags{} }

func archiveExists(dir string) bool {
	files, _ := fs.Glob(os.DirFS(dir), "*.db") // the pattern is well formed
	return len(files) > 0
}

// archiveMustExist keeps a command that only reads from creating a store.
func archiveMustExist(dir string) error {
	if !archiveExists(dir) {
		return fmt.Errorf("there is no store in %s; name the folder that `ragauge run --store` wrote to", dir)
	}
	return nil
}

// connect also says that there was no local store, for a user who never meant a cluster.
func (f *archiveFlags) connect() (*remote.Cluster, error) {
	cluster, err := f.clusterFlags.connect()
	return cluster, f.explain(err)
}

func (f *archiveFlags) explain(err error) error {
	switch {
	case err == nil || f.wantsCluster():
		return clusterExit(err)
	case errors.Is(err, errNoCluster):
		return fmt.Errorf("there is no store in %s and no cluster is set up; use `ragauge run` first, or pass --store or --kubeconfig", archiveDefaultDir)
	}
	return clusterExit(fmt.Errorf("there is no store in %s, so the cluster was asked: %w", archiveDefaultDir, err))
}

// open returns the results, and a function that releases them. With write, a cluster is asked for the editor's token.
func (f *archiveFlags) open(ctx context.Context, write bool) (result.Archive, func(), error) {
	dir, err := f.localDir()
	if err != nil {
		return nil, nil, err
	}
	if dir != "" {
		local, err := store.Open(ctx, dir)
		if err != nil {
			return nil, nil, err
		}
		return local.Scope(store.Local), func() { _ = local.Close() }, nil // each write has already returned its own error
	}
	cluster, err := f.connect()
	if err != nil {
		return nil, nil, err
	}
	archive, err := cluster.Open(ctx, write)
	if err != nil {
		return nil, nil, f.explain(err)
	}
	return archive, archive.Close, nil
}

// clusterExit keeps an outage from reading as bad input.
func clusterExit(err error) error {
	if errors.Is(err, remote.ErrUnavailable) {
		return unavailable(err)
	}
	return err
}

// use opens the results for one piece of work.
func (f *archiveFlags) use(ctx context.Context, write bool, work func(context.Context, result.Archive) error) error {
	archive, release, err := f.open(ctx, write)
	if err != nil {
		return err
	}
	defer release()
	defer readPace.keep()()
	return clusterExit(work(ctx, archive))
}

// clusterError explains a failed call to the Kubernetes API.
func clusterError(action string, err error) error {
	if meta.IsNoMatchError(err) {
		return unavailable(fmt.Errorf("%s: Ragauge is not installed in this cluster; run `ragauge doctor`", action))
	}
	return clusterExit(fmt.Errorf("%s: %w", action, remote.Unreachable(err)))
}
