//go:build e2e

package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"net/http/cgi"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/test/monitoring"
)

// The search's revisions. The last two are worse than the first two.
const first, good, dropped, hotfix = "v42", "v43", "v44", "v45"

// team is a namespace that follows a rollout guide, in a folder with the samples and with images in the release's registry.
type team struct {
	release
	dir, kubeconfig string
}

// newTeam is for tests named TestWith…, which never run in parallel: each has controllers of its own for the whole cluster.
func newTeam(t *testing.T, name string) team {
	t.Helper()
	if os.Getenv("CONTROLLERS") == "" {
		t.Skip("needs other projects' controllers; run it with `make e2e-controllers`")
	}
	n := namespace{t, name}
	m := team{release: n.publish(), dir: t.TempDir(), kubeconfig: n.admin().kubeconfig}
	for revision, worse := range map[string]string{first: "none", good: "none", dropped: "recall", hotfix: "rerank"} {
		m.pushImage("search:"+revision, "bin/demo-image/demo-search", "--listen", ":8080", "--worse", worse)
	}
	m.must(os.CopyFS(filepath.Join(m.dir, "config/rollouts"), os.DirFS("config/rollouts")))
	m.must(filepath.WalkDir(m.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			m.exits(0, run("", "sed", "-i", "s|registry.example.com|"+m.images+"|", path))
		}
		return err
	}))
	m.addNamespace(name)
	return m
}

// addNamespace makes a namespace that is gone when the test ends, while controllers that were started before still run.
func (m team) addNamespace(name string) namespace {
	m.Helper()
	m.kubectl("create", "namespace", name)
	m.Cleanup(func() {
		if m.Failed() {
			m.Log(run("", "kubectl", "-n", name, "get", "ragauge,pods").stdout, run("", "kubectl", "-n", name, "events").stdout)
		}
		run("", "kubectl", "delete", "namespace", name, "--wait=false")
	})
	return namespace{m.T, name}
}

// sh runs a script in the team's folder and namespace.
func (m team) sh(script string) string {
	m.Helper()
	return m.exits(0, shell("cd "+m.dir+"\nexport KUBECONFIG="+m.kubeconfig+"\n"+script))
}

// start gives the team what every guide needs: cases, a template and a gate. The gate has no floor, which no baseline could lift.
func (m team) start() {
	m.Helper()
	m.sh("grep -v min: config/rollouts/release.yaml | kubectl apply -f -; ragauge dataset push support $OLDPWD/docs/examples/questions.csv")
}

// shows waits until `kubectl get` prints a text for a JSONPath.
func (n namespace) shows(object, path, want string) {
	n.Helper()
	n.eventually(object+" to show "+want, func() (bool, any) {
		got := run("", "kubectl", "-n", n.name, "get", object, "-o", "jsonpath="+path)
		return got.stdout == want, got
	})
}

// pushImage pushes an image that holds one program, and runs it with these arguments.
func (r release) pushImage(name, program string, args ...string) {
	r.Helper()
	data, err := os.ReadFile(program)
	r.must(err)
	inside := "/bin/" + filepath.Base(program)
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	r.must(archive.WriteHeader(&tar.Header{Name: inside[1:], Mode: 0o755, Size: int64(len(data))}))
	_, err = archive.Write(data)
	r.must(err)
	r.must(archive.Close())
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil },
		tarball.WithCompressedCaching, tarball.WithCompressionLevel(gzip.NoCompression))
	r.must(err)
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: "65532", Env: []string{"PATH=/bin"}, Entrypoint: append([]string{inside}, args...)},
	})
	r.must(err)
	image, err = mutate.AppendLayers(image, layer)
	r.must(err)
	saved := filepath.Join(r.TempDir(), "image.tar")
	r.must(tarball.WriteToFile(saved, nil, image))
	r.exits(0, run("", r.tool("skopeo"), "copy", "--dest-tls-verify=false", "docker-archive:"+saved, "docker://"+r.images+"/"+name))
}

// programs installs the CRDs of a module in hack/controllers, and returns the folder of its programs.
func (m team) programs(module, crds string) string {
	m.Helper()
	dir := m.tool("controller", module)
	m.must(installCRDs(dir + "/module/" + crds))
	return dir
}

// control runs a controller beside the cluster until the test ends. PORT, in the command and in the URL, stands for a free port.
func (m team) control(readyURL, command string) (port string) {
	m.Helper()
	_, port, _ = strings.Cut(testkit.FreeAddress(m), ":")
	monitoring.Serve(m, strings.ReplaceAll(readyURL, "PORT", port), "bash", "-c", "exec env HOME="+m.TempDir()+
		" AWS_EC2_METADATA_DISABLED=true SSL_CERT_FILE="+m.ca+" "+strings.ReplaceAll(command, "PORT", port))
	return port
}

// serveGit makes a repository of the folder "repo", and returns its URL.
func (m team) serveGit() string {
	m.Helper()
	m.sh("git init -q -b main repo")
	backend := filepath.Join(strings.TrimSpace(m.sh("git --exec-path")), "git-http-backend")
	return m.serve(&cgi.Handler{Path: backend, Env: []string{"GIT_PROJECT_ROOT=" + m.dir, "GIT_HTTP_EXPORT_ALL=1"}}) + "/repo"
}

// commit releases a revision of the search that a file in the repository names.
func (m team) commit(file, revision string) {
	m.Helper()
	m.sh("cd repo; sed -i 's/search:v[0-9]*/search:" + revision + "/' " + file +
		"; git add .; git -c user.name=test -c user.email=test@example.com commit -qm " + revision)
}

// installedBy replaces the tests' own installation with another, which must pass a run.
func (m team) installedBy(install, remove func()) {
	m.Helper()
	m.uninstall()
	m.Cleanup(func() { m.must(installChart()) })
	defer remove()
	install()
	m.passesARun()
}

// deleteWhatIsKept removes what an uninstall leaves, since its fields belong to the tool that installed it.
func (m team) deleteWhatIsKept() {
	m.Helper()
	m.sh("kubectl delete -f " + m.dist + "install.yaml --ignore-not-found")
}
