apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-operator
spec:
  replicas: 1
  selector:
    matchLabels: {app: {{ .Release.Name }}-operator}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}-operator}
    spec:
      serviceAccountName: {{ .Release.Name }}-operator
      containers:
        - {name: main, image: operator}
---
apiVersion: {{ .Values.group | default (printf "%s.example.com" .Release.Namespace) }}/v1
kind: Widget
metadata:
  name: {{ .Release.Name }}-db
  finalizers: [example.com/operator]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-operator
rules:
  - apiGroups: [{{ .Values.group | default (printf "%s.example.com" .Release.Namespace) }}]
    resources: [widgets]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-operator}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-operator, namespace: {{ .Release.Namespace }}}
