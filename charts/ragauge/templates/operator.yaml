{{- $name := include "ragauge.name" . }}
{{- if ne (eq .Values.alerts.mode "push") (not (empty .Values.alerts.alertmanagers)) }}
{{- fail "alerts.mode=push and alerts.alertmanagers go together; set both, or neither" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "ragauge.selector" . | nindent 4 }}
spec:
  # The store is one SQLite file. Workers wait while the operator is away.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "ragauge.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "ragauge.selector" . | fromYaml) .Values.operator.podLabels | toYaml | nindent 8 }}
      {{- with .Values.operator.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.operator.podSecurityContext | nindent 8 }}
      {{- range $field, $value := pick .Values.operator "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with $value }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      containers:
      - name: operator
        image: {{ include "ragauge.image" . | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        args:
        - operator
        - --store=/data
        - --image={{ include "ragauge.image" . }}
        - --image-pull-policy={{ .Values.image.pullPolicy }}
        - --service={{ $name }}
        - --service-namespace={{ .Release.Namespace }}
        - --max-active-runs={{ int .Values.maxActiveRuns }}
        - --pending-timeout={{ .Values.pendingTimeout }}
        - --text-retention={{ .Values.store.textRetention }}
        - --score-retention={{ .Values.store.scoreRetention }}
        {{- with .Values.namespaces }}
        - --namespaces={{ uniq . | join "," }}
        {{- end }}
        {{- with .Values.podDefaults }}
        - {{ printf "--pod-defaults=%s" (toJson .) | toJson }}
        {{- end }}
        {{- if .Values.monitoring.serviceMonitor.enabled }}
        - --service-monitor={{ .Values.monitoring.namespace | default .Release.Namespace }}/{{ $name }}
        {{- end }}
        {{- if .Values.flagger.enabled }}
        - --hook-addr=:8082
        {{- end }}
        {{- if eq .Values.alerts.mode "push" }}
        {{- range .Values.alerts.alertmanagers }}
        - {{ printf "--alertmanager=%s" . | toJson }}
        {{- end }}
        {{- range $label, $value := merge (dict "job" (include "ragauge.job" .)) .Values.alerts.labels }}
        - {{ printf "--alert-label=%s=%v" $label $value | toJson }}
        {{- end }}
        {{- end }}
        {{- with .Values.operator.env }}
        env: {{ toJson . }}
        {{- end }}
        ports:
        - {name: api, containerPort: 8443}
        - {name: metrics, containerPort: 8444}
        - {name: health, containerPort: 8081}
        {{- if .Values.flagger.enabled }}
        - {name: hooks, containerPort: 8082}
        {{- end }}
        # A migration of a large store may take a while.
        startupProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 1
          failureThreshold: 900
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 3
          timeoutSeconds: 3
          failureThreshold: 5
        resources:
          {{- toYaml .Values.operator.resources | nindent 10 }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: store, mountPath: /data}
        - {name: tmp, mountPath: /tmp}
      volumes:
      - name: store
        persistentVolumeClaim: {claimName: {{ .Values.store.existingClaim | default $name | quote }}}
      - name: tmp
        emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "ragauge.selector" . | nindent 4 }}
spec:
  selector:
    {{- include "ragauge.selector" . | nindent 4 }}
  ports:
  - {name: api, port: 443, targetPort: api, appProtocol: https}
  - {name: metrics, port: 8444, targetPort: metrics, appProtocol: https}
  {{- if .Values.flagger.enabled }}
  - {name: hooks, port: 8082, targetPort: hooks, appProtocol: http}
  {{- end }}
{{- if not .Values.store.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "ragauge.labels" . | nindent 4 }}
  {{- if .Values.store.keep }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
  {{- end }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.store.storageClassName }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.store.size | quote }}}
{{- end }}
