{{- if and (.Values.watcher).enabled ((.Values.watcher).serviceMonitor).enabled }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "watcher.name" . | replace "." "-" | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "watcher.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "watcher.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "watcher.name" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (dict) (.Values.watcher.serviceMonitor.labels | default dict) (include "watcher.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "watcher.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
{{- end }}
