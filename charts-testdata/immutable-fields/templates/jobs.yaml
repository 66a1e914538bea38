{{- define "pod" }}{spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}{{ end }}
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  template: {{ include "pod" . }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: notify
  annotations:
    helm.sh/hook: post-install,post-upgrade
spec:
  template: {{ include "pod" . }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly
spec:
  schedule: 0 0 1 1 *
  jobTemplate:
    spec:
      template: {{ include "pod" . }}
