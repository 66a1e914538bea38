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
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-operator
spec:
  selector: {app: {{ .Release.Name }}-operator}
  ports:
    - {port: 443, protocol: TCP}
