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
        - {name: main, image: controller}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-state
