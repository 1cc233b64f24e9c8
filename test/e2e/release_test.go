//go:build e2e

package e2e

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"ragauge.dev/ragauge/test/manual"
	"ragauge.dev/ragauge/test/monitoring"
)

// release is the outcome of `make dist`, pushed to a registry that lasts as long as the tests.
type release struct {
	namespace
	// dist is a folder, with a final slash.
	dist string
	// charts and images are two addresses of the registry. The first has TLS, by the certificate in the file ca.
	// The second has none, which is how containerd pulls from loopback.
	charts, images, ca string
}

// published is kept for later tests, none of which is parallel.
var published release

func (n namespace) publish() release {
	n.Helper()
	if published.dist == "" {
		published = n.buildAndPush()
	}
	published.namespace = n
	return published
}

func (n namespace) buildAndPush() release {
	n.Helper()
	folder := os.Getenv("MINICLUSTER_DIR") + "/minicluster.state/" // it goes when the cluster does
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	secure, plain := httptest.NewTLSServer(handler), httptest.NewServer(handler)
	r := release{dist: folder + "dist/", charts: secure.Listener.Addr().String(), images: plain.Listener.Addr().String(), ca: folder + "registry.crt"}
	n.must(os.WriteFile(r.ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
	// Another platform, or -trimpath, would compile every package anew.
	settings := fmt.Sprintf("export DIST=%s BUILDFLAGS= SSL_CERT_FILE=%s PATH=$PATH:%s\n", r.dist, r.ca, filepath.Dir(n.tool("skopeo")))
	n.exits(0, shell(settings+n.block("install.md", "make dist", "linux/amd64 linux/arm64", "linux/$(go env GOARCH)", "dist/", r.dist,
		"IMAGE=registry.example.com", "IMAGE="+r.images, "://registry.example.com", "://"+r.charts)))
	n.exits(0, shell("cd "+r.dist+" && sha256sum --check checksums.txt"))
	return r
}

// tool returns what hack/tool prints.
func (n namespace) tool(args ...string) string {
	n.Helper()
	return strings.TrimSpace(n.exits(0, run("", "hack/tool", args...)))
}

func (r release) uninstall() {
	r.Helper()
	r.follow("install.md", "helm uninstall", "dist/", r.dist)
}

// runOperator runs the reference's example in a cluster that has no Ragauge, and leaves it so.
func (r release) runOperator(t *testing.T) {
	n := namespace{t, operatorNamespace}
	n.must(installCRDs("config/crd/*.yaml"))
	t.Cleanup(func() { n.kubectl("delete", "-f", r.dist+"crds.yaml") })
	command := manual.Find(t, commandsPage, "ragauge operator").Take(t, "/data", t.TempDir())
	monitoring.Serve(t, "http://127.0.0.1:8081/readyz", "sh", "-c", "exec "+command)
}
