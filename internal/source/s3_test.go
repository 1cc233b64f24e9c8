package source

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/test/monitoring"
)

const s3ID, s3Secret = "test-access-key", "test-secret-key"

// startSeaweedFS runs a real S3 server on loopback, with a bucket "sets" that holds the objects.
func startSeaweedFS(t *testing.T, objects map[string]string) (address string) {
	program := monitoring.Program(t, "weed")
	dir := t.TempDir()
	config := fmt.Sprintf(`{"identities":[{"name":"test","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin"]}]}`, s3ID, s3Secret)
	if err := os.WriteFile(filepath.Join(dir, "s3.json"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=16", "-master.electionTimeout=1s",
		"-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
	}
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"} {
		address = testkit.FreeAddress(t)
		_, port, _ := net.SplitHostPort(address)
		args = append(args, "-"+flag+"="+port)
	}
	weed := exec.CommandContext(t.Context(), program, args...)
	weed.Dir = dir
	if err := weed.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = weed.Wait() })

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(s3ID, s3Secret, ""), Region: "us-east-1"})
	if err != nil {
		t.Fatal(err)
	}
	for client.MakeBucket(ctx, "sets", minio.MakeBucketOptions{}) != nil && ctx.Err() == nil {
		time.Sleep(200 * time.Millisecond)
	}
	// A bucket can be made before the volume server has joined, and an object cannot.
	for ctx.Err() == nil {
		if _, err := client.PutObject(ctx, "sets", "ready", strings.NewReader("x"), 1, minio.PutObjectOptions{}); err == nil {
			break
		}
		time.Sleep(200 * time.Millisecond)
	}
	for key, content := range objects {
		if _, err := client.PutObject(ctx, "sets", key, strings.NewReader(content), int64(len(content)), minio.PutObjectOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	return address
}

func TestS3(t *testing.T) {
	address := startSeaweedFS(t, map[string]string{"logs/2.csv": "query\nb\n", "logs/1 一.jsonl": `{"query":"a"}`, "logs/_SUCCESS": "x", "logs/_temporary/0/3.csv": "query\nhalf\n", "other.csv": "query\nc\n"})
	// A container credentials endpoint on loopback is the pod's identity, so nothing asks a cloud.
	identity := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"AccessKeyId":%q,"SecretAccessKey":%q,"Expiration":"2999-01-01T00:00:00Z"}`, s3ID, s3Secret)
	}))
	defer identity.Close()
	for name, value := range map[string]string{
		"AWS_CONTAINER_CREDENTIALS_FULL_URI": identity.URL, "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI": "", "AWS_WEB_IDENTITY_TOKEN_FILE": "",
		"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": "", "AWS_CONTAINER_AUTHORIZATION_TOKEN": "", "ID": s3ID, "SECRET": s3Secret, "WRONG": "wrong-secret-key",
	} {
		t.Setenv(name, value)
	}
	for _, tc := range []struct {
		want   string
		change func(*v1alpha1.S3Source)
	}{
		{"c", func(*v1alpha1.S3Source) {}},
		{"a b", func(s *v1alpha1.S3Source) { s.Key, s.Prefix = "", "logs/" }},
		{"c", func(s *v1alpha1.S3Source) {
			s.AccessKeyIDSecretRef, s.SecretAccessKeySecretRef, s.WorkloadIdentity = nil, nil, true
		}},
		{"error: check the keys", func(s *v1alpha1.S3Source) { s.AccessKeyIDSecretRef, s.SecretAccessKeySecretRef = nil, nil }},
		{"error: check the keys", func(s *v1alpha1.S3Source) { s.SecretAccessKeySecretRef.Key = "WRONG" }},
		{"error: check s3.bucket and s3.key", func(s *v1alpha1.S3Source) { s.Key = "gone.csv" }},
		{"error: no object has this prefix", func(s *v1alpha1.S3Source) { s.Key, s.Prefix = "", "gone/" }},
	} {
		source := &v1alpha1.S3Source{
			Endpoint: "http://" + address, Bucket: "sets", Key: "other.csv",
			AccessKeyIDSecretRef: &v1alpha1.SecretKeyRef{Key: "ID"}, SecretAccessKeySecretRef: &v1alpha1.SecretKeyRef{Key: "SECRET"},
		}
		tc.change(source)
		expect(t, questions(t, v1alpha1.Source{S3: source}, Env{}), tc.want)
	}
}
