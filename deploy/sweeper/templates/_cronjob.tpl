{{/* A CronJob that runs helm-tidy. It takes root, name, schedule, container, and args as a YAML list. */}}
{{- define "tidy.cronjob" -}}
{{- with .root -}}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $.name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sweeper.labels" . | nindent 4 }}
spec:
  schedule: {{ $.schedule | quote }}
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 3
  jobTemplate:
    metadata:
      labels: {{- include "sweeper.labels" . | nindent 8 }}
    spec:
      # A refusal, or an object that remains, would only come out the same again.
      backoffLimit: 0
      # A pod that never starts must not block every later run.
      activeDeadlineSeconds: {{ add .Values.timeoutSeconds 600 }}
      template:
        metadata:
          labels: {{- include "sweeper.labels" . | nindent 12 }}
        spec:
          serviceAccountName: {{ $.name | quote }}
          restartPolicy: Never
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: {{ $.container }}
              image: {{ .Values.image | quote }}
              imagePullPolicy: {{ .Values.imagePullPolicy }}
              args: {{- $.args | fromYamlArray | toYaml | nindent 16 }}
              terminationMessagePolicy: FallbackToLogsOnError
              securityContext: {{- include "tidy.containerSecurity" . | nindent 16 }}
              resources: {{- toYaml .Values.resources | nindent 16 }}
          {{- with .Values.imagePullSecrets }}
          imagePullSecrets: {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.nodeSelector }}
          nodeSelector: {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.tolerations }}
          tolerations: {{- toYaml . | nindent 12 }}
          {{- end }}
{{- end }}
{{- end }}
