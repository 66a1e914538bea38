apiVersion: {{ .Values.group | default (printf "%s.example.com" .Release.Namespace) }}/v1
kind: Widget
metadata:
  name: {{ .Release.Name }}-one
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
---
apiVersion: {{ .Values.group | default (printf "%s.example.com" .Release.Namespace) }}/v1
kind: Widget
metadata:
  name: {{ .Release.Name }}-farewell
  annotations: {helm.sh/hook: pre-delete}
