apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Values.generation }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-step
  annotations: {helm.sh/hook: {{ .Values.event | quote }}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: main, image: {{ .Values.image }}}
