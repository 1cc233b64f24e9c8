//go:build e2e

package e2e

import (
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"ragauge.dev/ragauge/api/v1alpha1"
)

// getMetrics takes a whole URL, and a token or none.
func (n namespace) getMetrics(url, token string) (status int, body string, err error) {
	n.Helper()
	client, err := rest.HTTPClientFor(&rest.Config{Timeout: patience, BearerToken: token, TLSClientConfig: n.monitorTrust()})
	n.must(err)
	response, err := client.Get(url)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return response.StatusCode, string(data), err
}

// monitorTrust is how the chart's ServiceMonitor checks the operator's certificate.
func (n namespace) monitorTrust() rest.TLSClientConfig {
	n.Helper()
	system := namespace{n.T, operatorNamespace}
	config := strings.Fields(system.kubectl("get", "servicemonitor/ragauge", "-o",
		"jsonpath={range .spec.endpoints[0].tlsConfig}{.serverName} {.ca.configMap.name} {.ca.configMap.key}{end}"))
	var ca string
	n.eventually("the scrape's CA", func() (bool, any) {
		ca = system.kubectl("get", "configmap", config[1], "-o", "jsonpath={.data."+strings.ReplaceAll(config[2], ".", `\.`)+"}")
		return ca != "", ca
	})
	return rest.TLSClientConfig{ServerName: config[0], CAData: []byte(ca)}
}

// serviceMonitor returns the URL that the chart's ServiceMonitor names, and its token.
func (n namespace) serviceMonitor() (url, token string) {
	n.Helper()
	system := namespace{n.T, operatorNamespace}
	endpoint := strings.Fields(system.kubectl("get", "servicemonitor/ragauge", "-o",
		"jsonpath={range .spec.endpoints[0]}{.scheme} {.port} {.authorization.credentials.name} {.authorization.credentials.key}{end}"))
	port := system.kubectl("get", "service/ragauge", "-o", `jsonpath={.spec.ports[?(@.name=="`+endpoint[1]+`")].port}`)
	n.eventually("the scrape's token", func() (bool, any) {
		decoded, err := base64.StdEncoding.DecodeString(system.kubectl("get", "secret", endpoint[2], "-o", "jsonpath={.data."+endpoint[3]+"}"))
		token = string(decoded)
		return token != "", err
	})
	return endpoint[0] + "://ragauge." + operatorNamespace + ".svc:" + port + "/metrics", token
}

// scrape returns the operator's series once they hold some text.
func (n namespace) scrape(wanted string) (series string) {
	n.Helper()
	url, token := n.serviceMonitor()
	n.eventually("a scrape with "+wanted, func() (holds bool, saw any) {
		var err error
		if _, series, err = n.getMetrics(url, token); err != nil {
			return false, err
		}
		return strings.Contains(series, wanted), series[:min(len(series), 300)]
	})
	return series
}

func TestATeamCannotReadTheMetrics(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	n.gate("release", "rules: [{metric: hit@5, min: 0.7}]")
	n.scrape(`namespace="` + n.name + `"`)

	url, _ := n.serviceMonitor()
	n.kubectl("create", "serviceaccount", "owner")
	n.kubectl("create", "rolebinding", "owner", "--clusterrole", "cluster-admin", "--serviceaccount", n.name+":owner")
	n.awaitAccount()
	for token, want := range map[string]int{
		"": http.StatusUnauthorized, n.token(v1alpha1.ViewerAccount, forResults...): http.StatusUnauthorized, n.token("owner"): http.StatusForbidden,
	} {
		if status, body, err := n.getMetrics(url, token); status != want {
			t.Errorf("got %d, want %d: %v %.200s", status, want, err, body)
		}
	}
}
