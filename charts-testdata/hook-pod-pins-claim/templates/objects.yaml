apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-cache
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-fill
  annotations: {helm.sh/hook: post-install}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: main, image: task}
      # Only a pod that has a node holds on to a claim.
      nodeName: slow
      volumes:
        - name: cache
          persistentVolumeClaim: {claimName: {{ .Release.Name }}-cache}
