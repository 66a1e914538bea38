{{- if (.Values.watcher).enabled }}
{{- $cluster := eq .Values.scope "cluster" }}
{{- $kind := ternary "ClusterRole" "Role" $cluster }}
{{- $account := include "watcher.name" . }}
{{- $role := ternary (printf "%s:%s" .Release.Namespace $account) $account $cluster }}
{{- $verbs := ternary "[get]" "[get, patch, delete]" .Values.dryRun }}
{{- $beyondAdmin := include "tidy.beyondAdmin" . }}
{{- $verbsBeyondAdmin := ternary "[get]" $verbs (empty $beyondAdmin) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "watcher.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $role | quote }}
  {{- if not $cluster }}
  namespace: {{ .Release.Namespace | quote }}
  {{- end }}
  labels: {{- include "watcher.labels" . | nindent 4 }}
rules:
  {{- if $beyondAdmin }}
  # A release is finished only once every object of its manifest has gone, and those can be of any kind.
  # This includes Secrets, which hold Helm's records. It leaves out get, which on every resource would allow exec.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [list, watch]
  {{- else }}
  # The kinds that a namespace's admin may list. They include Secrets, which hold Helm's records.
  - apiGroups: [""]
    resources: [pods, replicationcontrollers, services, endpoints, configmaps, secrets, serviceaccounts, persistentvolumeclaims, limitranges, resourcequotas]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [replicasets, controllerrevisions, deployments, statefulsets, daemonsets]
    verbs: [list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [list, watch]
  {{- end }}
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  # With the kinds below, these show whether an object is in use.
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get]
  {{- if $cluster }}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings]
    verbs: [get]
  {{- end }}
  # What a dead collector leaves, and the kinds that charts commonly use as hooks. Patch is for marking what is kept.
  - apiGroups: [""]
    resources: [pods, replicationcontrollers, services, configmaps, secrets, serviceaccounts, persistentvolumeclaims]
    verbs: {{ $verbs }}
  - apiGroups: [apps]
    resources: [replicasets, deployments, statefulsets, daemonsets]
    verbs: {{ $verbs }}
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: {{ $verbs }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: {{ $verbs }}
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: {{ $verbs }}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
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
  {{- if .Values.watcher.trustedNamespaces }}
  # Only a trusted record can reach these.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings]
    verbs: {{ $verbs }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: {{ $verbs }}
  {{- end }}
  {{- if not .Values.dryRun }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- with .Values.watcher.extraRules }}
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
  labels: {{- include "watcher.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $role | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ $account | quote }}, namespace: {{ .Release.Namespace | quote }}}
---
# Its own state: the inventories, and the leader's Lease.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "{{ $account }}-state"
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "watcher.labels" . | nindent 4 }}
rules:
  {{- if not .Values.dryRun }}
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create, update]
  {{- end }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "{{ $account }}-state"
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "watcher.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "{{ $account }}-state"}
subjects:
  - {kind: ServiceAccount, name: {{ $account | quote }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
