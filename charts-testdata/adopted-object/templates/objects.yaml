apiVersion: v1
kind: ConfigMap
metadata:
  name: common
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-own
