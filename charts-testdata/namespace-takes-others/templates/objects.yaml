apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace }}-apps
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
  namespace: {{ .Release.Namespace }}-apps
