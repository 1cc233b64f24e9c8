package servertest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/engine"
	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/server"
	"ragauge.dev/ragauge/internal/store"
	"ragauge.dev/ragauge/internal/testkit"
)

const proxyPath = "/api/v1/namespaces/ragauge-system/services/https:ragauge:443/proxy"

// API is the results API on loopback, with a store and a coordinator of its own.
type API struct {
	*Kube
	Server      *server.Server
	Store       *store.Store
	Coordinator *engine.Coordinator
	// URL and CA are what a pod is told.
	URL, CA string
	// Stop shuts the API, the coordinator and the store down. Start brings them back.
	Stop func()

	dir, addr string
	front     *httptest.Server
}

// NewAPI serves until the test ends.
func NewAPI(t testing.TB) *API {
	t.Helper()
	a := &API{Kube: Shared(t), dir: t.TempDir(), addr: testkit.FreeAddress(t)}
	a.Start(t)
	a.front = httptest.NewTLSServer(a.withServiceProxy(t))
	t.Cleanup(a.front.Close)
	return a
}

// Start comes up on the same folder and port as before, as a restarted operator does.
func (a *API) Start(t testing.TB) {
	t.Helper()
	opened, err := store.Open(t.Context(), a.dir)
	testkit.Must(t, err)
	coordinator := engine.NewCoordinator(opened, engine.Options{Cluster: true})
	api, err := server.New(server.Config{
		Store: opened, Coordinator: coordinator, Client: a.Client, Reader: a.Client, Dir: a.dir,
		ServiceNamespace: "ragauge-system", ServiceName: "ragauge", ServicePort: 443,
	})
	testkit.Must(t, err)
	listener, err := net.Listen("tcp", a.addr)
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- api.Serve(ctx, listener) }()

	a.Store, a.Coordinator, a.Server = opened, coordinator, api
	a.URL, a.CA = "https://"+a.addr, api.AccountAnnotations()[remote.AnnotationCA]
	a.Stop = sync.OnceFunc(func() {
		coordinator.Close()
		cancel()
		testkit.Must(t, <-served)
		testkit.Must(t, opened.Close())
	})
	t.Cleanup(a.Stop)
}

// Transport trusts the API's CA.
func (a *API) Transport() *http.Transport {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(a.CA))
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS13}}
}

// withServiceProxy stands in front of the API server, whose own service proxy will not dial loopback.
func (a *API) withServiceProxy(t testing.TB) http.Handler {
	proxy := func(target string, transport http.RoundTripper) http.Handler {
		parsed, err := url.Parse(target)
		testkit.Must(t, err)
		return &httputil.ReverseProxy{
			Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(parsed) }, Transport: transport,
			ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
				http.Error(w, "no endpoints available", http.StatusServiceUnavailable)
			},
		}
	}
	anonymous, err := rest.TransportFor(rest.AnonymousClientConfig(a.Config))
	testkit.Must(t, err)
	mux := http.NewServeMux()
	mux.Handle("/", proxy(a.Config.Host, anonymous))
	mux.Handle(proxyPath+"/", http.StripPrefix(proxyPath, proxy(a.URL, a.Transport())))
	return mux
}

// Served creates a namespace with the two accounts that the operator keeps.
func (a *API) Served(t testing.TB) *corev1.Namespace {
	t.Helper()
	namespace := a.Namespace(t)
	for _, name := range []string{v1alpha1.ViewerAccount, v1alpha1.EditorAccount} {
		a.Add(t, namespace.Name, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: a.Server.AccountAnnotations()}})
	}
	return namespace
}

// Kubeconfig writes the file of a user who holds this token.
func (a *API) Kubeconfig(t testing.TB, namespace, token string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.front.Certificate().Raw})
	testkit.Must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: "test",
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: a.front.URL, CertificateAuthorityData: ca}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test", Namespace: namespace}},
	}, path))
	return path
}

// Cluster is the CLI's view of a namespace, for a user who holds this token.
func (a *API) Cluster(t testing.TB, namespace, token string) *remote.Cluster {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", a.Kubeconfig(t, namespace, token))
	testkit.Must(t, err)
	cluster, err := remote.NewCluster(config, namespace)
	testkit.Must(t, err)
	return cluster
}

// PodToken gives a Job a pod, as the Job controller would, and returns the token that the kubelet would project into it.
func (k *Kube) PodToken(t testing.TB, job *batchv1.Job) string {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: *job.Spec.Template.ObjectMeta.DeepCopy(), Spec: *job.Spec.Template.Spec.DeepCopy()}
	pod.GenerateName = job.Name + "-"
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	if pod.Spec.ServiceAccountName == "" {
		pod.Spec.ServiceAccountName = "default"
	}
	k.Add(t, job.Namespace, pod)
	return k.Token(t, job.Namespace, pod.Spec.ServiceAccountName, authenticationv1.TokenRequestSpec{
		Audiences:      []string{v1alpha1.TokenAudience},
		BoundObjectRef: &authenticationv1.BoundObjectReference{Kind: "Pod", APIVersion: "v1", Name: pod.Name, UID: pod.UID},
	})
}

// File writes a file that lasts until the test ends, and returns its path.
func File(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
