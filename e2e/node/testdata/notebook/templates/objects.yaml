apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: {{ .Release.Namespace }}
  resources: {requests: {storage: 1Mi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: notebook}
spec:
  selector: {matchLabels: {app: notebook}}
  template:
    metadata: {labels: {app: notebook}}
    spec:
      terminationGracePeriodSeconds: 60
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers:
        - name: main
          image: shell:local
          volumeMounts: [{name: data, mountPath: /data}]
          args:
            - |
              [ -f /data/note ] || echo {{ .Values.note | squote }} >/data/note
              trap 'sleep 8; echo "closed in good order" >>/data/note; exit' TERM
              echo "read: $(cat /data/note)"
              sleep 1d & wait
{{- if .Values.backup }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: backup
  annotations: {helm.sh/hook: pre-delete, helm.sh/hook-output-log-policy: hook-succeeded}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers:
        - name: main
          image: shell:local
          volumeMounts: [{name: data, mountPath: /data, readOnly: true}]
          args: ['note=$(cat /data/note) && echo "backed up: $note."']
{{- end }}
