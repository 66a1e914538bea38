{{- define "sweeper.args" }}
- sweep
{{- if eq .Values.scope "cluster" }}
- --all-namespaces
{{- end }}
- --namespace={{ .Release.Namespace }}
- --min-age={{ .Values.minAge }}
- --max-deletes={{ int .Values.maxDeletes }}
- --timeout={{ int .Values.timeoutSeconds }}s
{{- if .Values.jobs.enabled }}
- --jobs
- --oldest-first
{{- end }}
{{- with .Values.jobs.selector }}
- {{ printf "--selector=%s" . | quote }}
{{- end }}
{{- if .Values.dryRun }}
- --dry-run
{{- else if .Values.events }}
- --event
{{- end }}
{{- end }}

{{- if .Values.schedule }}
{{- if and .Values.jobs.selector (not .Values.jobs.enabled) }}
{{- fail "jobs.selector picks Jobs, so it needs jobs.enabled" }}
{{- end }}
{{ include "tidy.cronjob" (dict "root" . "name" (include "sweeper.name" .) "schedule" .Values.schedule "container" "sweep" "args" (include "sweeper.args" .)) }}
{{- end }}
