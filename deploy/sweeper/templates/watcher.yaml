{{- /* `helm upgrade --reuse-values` does not bring the defaults of values that are new, so these templates repeat them. */}}
{{- if (.Values.watcher).enabled }}
{{- $name := include "watcher.name" . }}
{{- if and .Values.watcher.trustedNamespaces (ne .Values.scope "cluster") }}
{{- fail "watcher.trustedNamespaces lets records reach into other namespaces, so it needs scope=cluster" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "watcher.labels" . | nindent 4 }}
spec:
  replicas: {{ dig "replicas" 1 .Values.watcher }}
  selector:
    matchLabels: {{- include "watcher.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "watcher.labels" . | nindent 8 }}
    spec:
      serviceAccountName: {{ $name | quote }}
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: watch
          image: {{ .Values.image | quote }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          args:
            - watch
            {{- if eq .Values.scope "cluster" }}
            - --all-namespaces
            {{- end }}
            - --namespace={{ .Release.Namespace }}
            - --state-namespace={{ .Release.Namespace }}
            - --grace={{ .Values.watcher.grace | default "1m" }}
            - --max-deletes={{ int .Values.maxDeletes }}
            {{- with .Values.watcher.trustedNamespaces }}
            - {{ printf "--trusted-namespaces=%s" (join "," .) | quote }}
            {{- end }}
            {{- if .Values.dryRun }}
            - --dry-run
            {{- end }}
            - --leader-elect
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
            - --output=json
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            initialDelaySeconds: 15
          readinessProbe:
            httpGet: {path: /readyz, port: health}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext: {{- include "tidy.containerSecurity" . | nindent 12 }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
