{{- $name := include "ragauge.name" . }}
{{- if .Values.monitoring.serviceMonitor.enabled }}
---
# The scrape has an account of its own, whose token opens nothing but metrics.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}-metrics
  {{- include "ragauge.monitoringMetadata" . | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-metrics
  labels:
    {{- include "ragauge.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-metrics}
subjects:
- {kind: ServiceAccount, name: {{ $name }}-metrics, namespace: {{ .Values.monitoring.namespace | default .Release.Namespace | quote }}}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: {{ $name }}-metrics
  annotations: {kubernetes.io/service-account.name: {{ $name }}-metrics}
  {{- include "ragauge.monitoringMetadata" . | nindent 2 }}
---
# The operator makes its CA at its first start, and then puts it here.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-ca
  {{- include "ragauge.monitoringMetadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-ca
  {{- include "ragauge.monitoringMetadata" . | nindent 2 }}
rules:
- {apiGroups: [""], resources: [configmaps], resourceNames: [{{ $name }}-ca], verbs: [get, patch]}
- {apiGroups: [monitoring.coreos.com], resources: [servicemonitors], resourceNames: [{{ $name }}], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-ca
  {{- include "ragauge.monitoringMetadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-ca}
subjects:
- {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  {{- include "ragauge.monitoringMetadata" . | nindent 2 }}
spec:
  namespaceSelector:
    matchNames: [{{ .Release.Namespace | quote }}]
  selector:
    matchLabels:
      {{- include "ragauge.selector" . | nindent 6 }}
  endpoints:
  - port: metrics
    scheme: https
    tlsConfig:
      serverName: {{ $name }}.{{ .Release.Namespace }}.svc
      ca:
        configMap: {name: {{ $name }}-ca, key: ca.crt}
    authorization:
      credentials: {name: {{ $name }}-metrics, key: token}
    interval: {{ .Values.monitoring.serviceMonitor.interval }}
    # The namespace label is the gate's, not the operator's.
    honorLabels: true
    relabelings:
    - {action: replace, targetLabel: job, replacement: {{ include "ragauge.job" . | quote }}}
    - {action: labeldrop, regex: container|endpoint|service}
{{- end }}
{{- if .Values.monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  {{- include "ragauge.monitoringMetadata" . | nindent 2 }}
    grafana_dashboard: "1"
data:
  ragauge.json: {{ .Files.Get "files/dashboard.json" | fromJson | toJson | toJson }}
{{- end }}
{{- if eq .Values.alerts.mode "prometheusRule" }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  {{- include "ragauge.monitoringMetadata" . | nindent 2 }}
spec:
  {{- include "ragauge.rules" (list . "files/prometheus-rules.yaml") | nindent 2 }}
{{- else if eq .Values.alerts.mode "prometheusFile" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-alerts
  {{- include "ragauge.monitoringMetadata" . | nindent 2 }}
data:
  {{ $name }}.rules.yaml: |
    {{- include "ragauge.rules" (list . "files/prometheus-rules.yaml") | nindent 4 }}
{{- else if eq .Values.alerts.mode "grafana" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-alerts
  {{- include "ragauge.monitoringMetadata" . | nindent 2 }}
    grafana_alert: "1"
data:
  {{ $name }}.yaml: |
    {{- /* A rule's uid, title and group must differ between releases. */}}
    {{- $file := include "ragauge.rules" (list . "files/grafana-alerts.yaml") | replace "datasourceUid: prometheus" (printf "datasourceUid: %q" .Values.alerts.datasourceUID) | fromYaml }}
    {{- $job := include "ragauge.job" . }}
    {{- range $file.groups }}
    {{- $_ := set . "folder" $job }}
    {{- range .rules }}
    {{- $_ := set . "uid" (printf "%s-%s" .uid (sha256sum $job | trunc 8)) }}
    {{- end }}
    {{- end }}
    {{- toYaml $file | nindent 4 }}
{{- end }}
