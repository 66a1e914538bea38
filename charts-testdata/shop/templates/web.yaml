{{- $labels := include "shop.labels" (list . "web") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-web
  labels: {{ $labels }}
spec:
  replicas: {{ .Values.web.replicas }}
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
    spec:
      {{- with .Values.web.node }}
      nodeName: {{ . }}
      {{- end }}
      containers:
        - {name: web, image: web}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-web
  labels: {{ $labels }}
spec:
  selector: {{ $labels }}
  ports:
    - {port: 80, protocol: TCP}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
  labels: {{ $labels }}
data:
  currency: EUR
