apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-controller
spec:
  replicas: 1
  selector:
    matchLabels: {app: {{ .Release.Name }}-controller}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}-controller}
    spec:
      containers:
        - {name: main, image: statekeeper}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-state
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-controller
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}-controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-controller}
subjects:
  - {kind: ServiceAccount, name: default, namespace: {{ .Release.Namespace }}}
