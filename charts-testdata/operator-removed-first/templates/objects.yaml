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
      containers:
        - {name: main, image: operator}
---
apiVersion: {{ .Values.group | default (printf "%s.example.com" .Release.Namespace) }}/v1
kind: Widget
metadata:
  name: {{ .Release.Name }}-db
  finalizers: [example.com/operator]
