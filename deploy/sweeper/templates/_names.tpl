{{/* A CronJob's name may have 52 characters, one fewer than a release's. */}}
{{- define "sweeper.name" -}}
{{ .Release.Name | trunc 52 | trimSuffix "-" | trimSuffix "." }}
{{- end }}

{{- define "sweeper.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "watcher.name" -}}
{{ include "sweeper.name" . }}-watcher
{{- end }}

{{- define "watcher.selector" -}}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: watcher
{{- end }}

{{- define "watcher.labels" -}}
{{ include "sweeper.labels" . }}
app.kubernetes.io/component: watcher
{{- end }}

{{- define "expiry.name" -}}
{{ .Release.Name | trunc 45 | trimSuffix "-" | trimSuffix "." }}-expiry
{{- end }}
