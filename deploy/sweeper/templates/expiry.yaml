{{- define "expiry.args" }}
- uninstall
- --expired
{{- if eq .Values.scope "cluster" }}
- --all-namespaces
{{- end }}
- --namespace={{ .Release.Namespace }}
- --timeout={{ int .Values.timeoutSeconds }}s
{{- with .Values.expiry.trustedNamespaces }}
- {{ printf "--trusted-namespaces=%s" (join "," .) | quote }}
{{- end }}
{{- range .Values.expiry.extraArgs }}
- {{ . | quote }}
{{- end }}
{{- if .Values.dryRun }}
- --dry-run
{{- end }}
{{- end }}

{{- if (.Values.expiry).enabled }}
{{- $cluster := eq .Values.scope "cluster" }}
{{- $name := include "expiry.name" . }}
{{- $role := required "expiry.enabled needs expiry.clusterRole: name a ClusterRole that may delete whatever the expiring releases hold" .Values.expiry.clusterRole }}
{{- if and .Values.expiry.trustedNamespaces (not $cluster) }}
{{- fail "expiry.trustedNamespaces applies to the releases of other namespaces, so it needs scope=cluster" }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sweeper.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ ternary "ClusterRoleBinding" "RoleBinding" $cluster }}
metadata:
  # A binding's role cannot be changed, so another role gets another binding.
  name: {{ printf "%s:%s:%s" .Release.Namespace $name $role | quote }}
  {{- if not $cluster }}
  namespace: {{ .Release.Namespace | quote }}
  {{- end }}
  labels: {{- include "sweeper.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name | quote }}, namespace: {{ .Release.Namespace | quote }}}
---
{{ include "tidy.cronjob" (dict "root" . "name" $name "schedule" (.Values.expiry.schedule | default "7 * * * *") "container" "expire" "args" (include "expiry.args" .)) }}
{{- end }}
