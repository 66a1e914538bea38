{{- define "tidy.containerSecurity" -}}
{{- /* The kubelet passes on the image's user but not its group. The user is left to the image, as OpenShift assigns its own. */ -}}
runAsGroup: 65532
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{/* Not empty if the roles may hold rights that a namespace's admin lacks, and so cannot grant. */}}
{{- define "tidy.beyondAdmin" -}}
{{- if or (eq .Values.scope "cluster") .Values.rbac.beyondAdmin }}true{{ end }}
{{- end }}
