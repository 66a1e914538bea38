apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hook-runner
  annotations: {helm.sh/hook: {{ .Values.event | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Values.role }}
  annotations: {helm.sh/hook: pre-install}
