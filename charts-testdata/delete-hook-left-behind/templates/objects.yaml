apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-farewell
  annotations: {helm.sh/hook: pre-delete}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        # The lab's kubelet fails the image "fail".
        - {name: farewell, image: {{ .Values.image | default "farewell" }}}
