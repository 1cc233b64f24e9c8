// Package servertest gives tests a real API server, real tokens, and the results API in front of a real store.
package servertest

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"ragauge.dev/ragauge/internal/remote"
	"ragauge.dev/ragauge/internal/testkit"
)

// Kube is an API server with Ragauge's CRDs, seen by its admin.
type Kube struct {
	client.Client
	Config *rest.Config
}

var shared struct {
	once        sync.Once
	environment *envtest.Environment
	kube        *Kube
	err         error
}

// Shared returns the package's one API server, starting it on first use. TestMain must call Stop.
func Shared(t testing.TB) *Kube {
	t.Helper()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" && os.Getenv("CI") != "true" {
		t.Skip("KUBEBUILDER_ASSETS is not set; `make test` sets it")
	}
	crds := filepath.Join(testkit.Root(t), "config", "crd")
	shared.once.Do(func() { shared.kube, shared.err = start(crds) })
	testkit.Must(t, shared.err)
	return shared.kube
}

func start(crds string) (*Kube, error) {
	log.SetLogger(logr.Discard())
	shared.environment = &envtest.Environment{
		CRDDirectoryPaths: []string{crds}, ErrorIfCRDPathMissing: true, CRDInstallOptions: envtest.CRDInstallOptions{MaxTime: 2 * time.Minute},
		UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * time.Minute,
	}
	config, err := shared.environment.Start()
	if err != nil {
		return nil, fmt.Errorf("start the API server: %w", err)
	}
	admin, err := remote.NewCluster(config, "")
	if err != nil {
		return nil, err
	}
	return &Kube{Client: admin.Client, Config: config}, nil
}

// Stop ends the API server, if a test started it.
func Stop() {
	if shared.environment != nil {
		_ = shared.environment.Stop()
	}
}

// Eventually polls until done, and ends the test if that takes very long.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Add creates objects in a namespace.
func (k *Kube) Add(t testing.TB, namespace string, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		object.SetNamespace(namespace)
		testkit.Must(t, k.Create(t.Context(), object))
	}
}

// InstallKinds adds namespaced kinds that take any content, in place of another project's CRDs.
func (k *Kube) InstallKinds(t testing.TB, kinds ...schema.GroupVersionKind) {
	t.Helper()
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, kind := range kinds {
		plural, _ := meta.UnsafeGuessKindToResource(kind)
		crds = append(crds, &apiextensionsv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{Name: plural.GroupResource().String()},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: kind.Group, Scope: "Namespaced", Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind.Kind, Plural: plural.Resource},
				Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
					Name: kind.Version, Served: true, Storage: true,
					Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}},
				}},
			},
		})
	}
	_, err := envtest.InstallCRDs(k.Config, envtest.CRDInstallOptions{CRDs: crds, MaxTime: 2 * time.Minute})
	testkit.Must(t, err)
}

// Namespace creates one with a name of its own.
func (k *Kube) Namespace(t testing.TB) *corev1.Namespace {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "team-"}}
	k.Add(t, "", namespace)
	return namespace
}

// Token returns a token of an account, which it creates if need be.
func (k *Kube) Token(t testing.TB, namespace, name string, spec authenticationv1.TokenRequestSpec) string {
	t.Helper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	testkit.Must(t, client.IgnoreAlreadyExists(k.Create(t.Context(), account)))
	request := &authenticationv1.TokenRequest{Spec: spec}
	testkit.Must(t, k.SubResource("token").Create(t.Context(), account, request))
	return request.Status.Token
}

// User returns the API server token of a new account that has these rights in the namespace, and no others.
func (k *Kube) User(t testing.TB, namespace, name string, rules ...rbacv1.PolicyRule) string {
	t.Helper()
	named := metav1.ObjectMeta{Name: name}
	k.Add(t, namespace, &rbacv1.Role{ObjectMeta: named, Rules: rules}, &rbacv1.RoleBinding{
		ObjectMeta: named, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name}, Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: name}},
	})
	if len(rules) > 0 {
		k.awaitRight(t, namespace, name, authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: rules[0].Verbs[0], Group: rules[0].APIGroups[0], Resource: rules[0].Resources[0],
		})
	}
	return k.Token(t, namespace, name, authenticationv1.TokenRequestSpec{})
}

// Admin returns the API server token of an account that may do anything.
func (k *Kube) Admin(t testing.TB) string {
	t.Helper()
	testkit.Must(t, client.IgnoreAlreadyExists(k.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "admin"}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: metav1.NamespaceDefault, Name: "admin"}},
	})))
	k.awaitRight(t, metav1.NamespaceDefault, "admin", authorizationv1.ResourceAttributes{Verb: "list", Resource: "nodes"})
	return k.Token(t, metav1.NamespaceDefault, "admin", authenticationv1.TokenRequestSpec{})
}

// awaitRight waits for the API server's authorizer, which learns of a binding through a watch.
func (k *Kube) awaitRight(t testing.TB, namespace, account string, right authorizationv1.ResourceAttributes) {
	t.Helper()
	Eventually(t, "the role to take effect", func() bool {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:" + namespace + ":" + account, ResourceAttributes: &right,
		}}
		k.Add(t, "", review)
		return review.Status.Allowed
	})
}
