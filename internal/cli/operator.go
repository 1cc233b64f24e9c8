package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/yaml"

	"ragauge.dev/ragauge/internal/alert"
	"ragauge.dev/ragauge/internal/controller"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/rollout"
	"ragauge.dev/ragauge/internal/server"
	"ragauge.dev/ragauge/internal/store"
	"ragauge.dev/ragauge/internal/version"
)

func operatorCommands(a *app) []*cobra.Command {
	return []*cobra.Command{operatorCommand(a)}
}

type operatorOptions struct {
	controller controller.Options
	api        server.Config
	alert      alert.Options

	namespaces                        []string
	pullPolicy, podDefaults           string
	metricsAddr, healthAddr, hookAddr string
}

func operatorCommand(a *app) *cobra.Command {
	var o operatorOptions
	cmd := &cobra.Command{
		Use:   "operator",
		Short: "Run the controllers and the results API, as the chart does",
		Long: "Reconciles EvalDatasets, EvalRuns, EvalSchedules and QualityGates, coordinates the worker pods, keeps the store and raises alerts.\n\n" +
			"Run one at a time. It reaches the cluster through its pod's account, or KUBECONFIG.",
		Example: "  ragauge operator --store /data --image registry.example.com/ragauge:v1 --service ragauge --service-namespace ragauge-system",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.complete(); err != nil {
				return err
			}
			logger := logr.FromSlogHandler(slog.NewJSONHandler(a.stderr, nil))
			log.SetLogger(logger)
			klog.SetLogger(logger)
			logger.Info("Starting", "version", version.String())
			return o.run(cmd.Context())
		},
	}
	f, c := cmd.Flags(), &o.controller
	f.StringVar(&o.api.Dir, "store", "", "folder of the store, on a volume that lasts")
	f.StringVar(&c.Jobs.Image, "image", "", "Ragauge's image, for the pods of Jobs")
	f.StringVar(&o.pullPolicy, "image-pull-policy", "", "pull policy of that image: Always, IfNotPresent or Never")
	f.StringSliceVar(&o.namespaces, "namespaces", nil, "watch only these namespaces (default all)")
	f.StringVar(&o.api.ServiceName, "service", "", "name of the Service whose port 443 leads to the results API")
	f.StringVar(&o.api.ServiceNamespace, "service-namespace", "", "namespace of that Service and of the operator")
	f.StringVar(&o.api.Addr, "api-addr", ":8443", "address of the results API")
	f.StringVar(&o.metricsAddr, "metrics-addr", ":8444", "address of the Prometheus metrics, which take HTTPS and a token")
	f.StringVar(&o.healthAddr, "health-addr", ":8081", "address of /healthz and /readyz")
	f.StringVar(&o.hookAddr, "hook-addr", "", "address of the hooks for Flagger (default off)")
	f.StringVar(&c.ServiceMonitor, "service-monitor", "", "`NAMESPACE/NAME` of the ServiceMonitor that scrapes the metrics; the CA is kept in the ConfigMap NAME-ca beside it")
	f.IntVar(&c.MaxActiveRuns, "max-active-runs", 10, "most runs that work at a time")
	f.DurationVar(&c.Patience, "pending-timeout", 5*time.Minute, "how long a run waits for something that is missing, or for a pod that cannot start")
	f.StringVar(&o.podDefaults, "pod-defaults", "", "JSON with the fields of an EvalRun's spec.pod, for every Job")
	f.DurationVar(&c.Retention.Text, "text-retention", 720*time.Hour, "how long case text and cached replies are kept; 0 for good")
	f.DurationVar(&c.Retention.Scores, "score-retention", 17520*time.Hour, "how long scores are kept; 0 for good")
	f.StringArrayVar(&o.alert.Alertmanagers, "alertmanager", nil, "URL of an Alertmanager to push alerts to; repeatable")
	f.StringToStringVar(&o.alert.Labels, "alert-label", nil, "NAME=VALUE to put on every pushed alert; repeatable")
	for _, name := range []string{"store", "image", "service", "service-namespace"} {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	return cmd
}

// complete checks the flags, and fills in what follows from them.
func (o *operatorOptions) complete() error {
	c := &o.controller
	c.Jobs.PullPolicy, c.Jobs.TokenPath = corev1.PullPolicy(o.pullPolicy), server.TokenPath
	c.Landmark, o.api.ServicePort, o.alert.Dir = metav1.NamespaceSystem, 443, o.api.Dir
	switch {
	case c.MaxActiveRuns < 1:
		return errors.New("--max-active-runs must be at least 1")
	case c.Patience <= 0:
		return errors.New("--pending-timeout must be above zero, such as 5m")
	case !slices.Contains([]corev1.PullPolicy{"", corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever}, c.Jobs.PullPolicy):
		return fmt.Errorf("--image-pull-policy %q is not known; use Always, IfNotPresent or Never", o.pullPolicy)
	}
	if err := yaml.UnmarshalStrict([]byte(o.podDefaults), &c.Jobs.Defaults); err != nil {
		return fmt.Errorf("--pod-defaults: %w; it takes the fields of an EvalRun's spec.pod", err)
	}
	return nil
}

func (o *operatorOptions) run(ctx context.Context) (err error) {
	mgr, err := o.newManager()
	if err != nil {
		return unavailable(err)
	}
	c := &o.controller
	if c.Store, err = store.Open(ctx, o.api.Dir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Store.Close()) }()
	c.Coordinator = engine.NewCoordinator(c.Store, engine.Options{Cluster: true})
	defer c.Coordinator.Close()

	o.api.Store, o.api.Coordinator, o.api.Client, o.api.Reader = c.Store, c.Coordinator, mgr.GetClient(), mgr.GetAPIReader()
	api, err := server.New(o.api)
	if err != nil {
		return err
	}
	c.Jobs.Env, c.AccountAnnotations = api.PodEnv(), api.AccountAnnotations()
	o.alert.StoreHealth, o.alert.OnPush = c.Store.Health, api.RecordPush
	series := api.Metrics(o.metricsAddr, promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{}))
	if err := errors.Join(mgr.Add(api), mgr.Add(series), controller.Setup(ctx, mgr, *c), alert.Setup(mgr, o.alert)); err != nil {
		return err
	}
	if o.hookAddr != "" {
		if err := mgr.Add(rollout.NewHooks(o.hookAddr, mgr.GetClient(), mgr.GetAPIReader())); err != nil {
			return err
		}
	}
	if err := mgr.Start(ctx); err != nil {
		return unavailable(err)
	}
	return nil
}

func (o *operatorOptions) newManager() (manager.Manager, error) {
	cluster, err := config.GetConfig()
	if err != nil {
		return nil, fmt.Errorf("find the cluster: %w", err)
	}
	options, err := controller.ManagerOptions(o.namespaces)
	if err != nil {
		return nil, err
	}
	options.HealthProbeBindAddress = o.healthAddr
	mgr, err := manager.New(cluster, options)
	if err != nil {
		return nil, err
	}
	// Elected closes once the caches are filled and the API and the controllers have been started.
	started := func(*http.Request) error {
		select {
		case <-mgr.Elected():
			return nil
		default:
			return errors.New("still starting")
		}
	}
	return mgr, errors.Join(mgr.AddHealthzCheck("alive", healthz.Ping), mgr.AddReadyzCheck("started", started))
}
