{{- if .Values.schedule }}
{{- $cluster := eq .Values.scope "cluster" }}
{{- $kind := ternary "ClusterRole" "Role" $cluster }}
{{- $account := include "sweeper.name" . }}
{{- $role := ternary (printf "%s:%s" .Release.Namespace $account) $account $cluster }}
{{- $verbs := ternary "[get, list]" "[get, list, delete]" .Values.dryRun }}
{{- $beyondAdmin := include "tidy.beyondAdmin" . }}
{{- $verbsBeyondAdmin := ternary "[get, list]" $verbs (empty $beyondAdmin) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sweeper.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $role | quote }}
  {{- if not $cluster }}
  namespace: {{ .Release.Namespace | quote }}
  {{- end }}
  labels: {{- include "sweeper.labels" . | nindent 4 }}
rules:
  # What a dead collector leaves, and its owners. Freeing an owner from foreground deletion is a delete too.
  - apiGroups: [""]
    resources: [pods, replicationcontrollers, services]
    verbs: {{ $verbs }}
  - apiGroups: [apps]
    resources: [replicasets, deployments, statefulsets, daemonsets]
    verbs: {{ $verbs }}
  # These are needed without jobs.enabled too, because a deleted CronJob leaves its Jobs to the collector.
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: {{ $verbs }}
  # A namespace's admin may only read these three.
  - apiGroups: [""]
    resources: [endpoints]
    verbs: {{ $verbsBeyondAdmin }}
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: {{ $verbsBeyondAdmin }}
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: {{ $verbsBeyondAdmin }}
  # These are never deleted. With the workloads above, they show whether an object is in use or would take data with it.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, serviceaccounts]
    verbs: [get, list]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: {{ ternary "[rolebindings, clusterrolebindings]" "[rolebindings]" $cluster }}
    verbs: [get, list]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list]
  {{- if $beyondAdmin }}
  # A hook Job that Flux has labelled is taken once its HelmRelease is seen to be gone.
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [list]
  {{- end }}
  {{- if and .Values.events (not .Values.dryRun) }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- if .Values.rbac.readReleaseRecords }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list]
  {{- end }}
  {{- with .Values.rbac.extraRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $role | quote }}
  {{- if not $cluster }}
  namespace: {{ .Release.Namespace | quote }}
  {{- end }}
  labels: {{- include "sweeper.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $role | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ $account | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
