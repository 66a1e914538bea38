apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-election
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [leader]
    verbs: [get, update]
  - apiGroups: [subchart.example.com]
    resources: [sprockets]
    verbs: [list, watch]
