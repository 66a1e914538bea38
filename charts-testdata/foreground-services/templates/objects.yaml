{{- range until 10 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}-{{ . }}
spec:
  selector: {app: web}
  ports:
    - {port: 80, protocol: TCP}
{{- end }}
