{{- if .Values.schedule }}
{{- if and .Values.jobs.selector (not .Values.jobs.enabled) }}
{{- fail "jobs.selector picks Jobs, so it needs jobs.enabled" }}
{{- end }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "sweeper.name" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sweeper.labels" . | nindent 4 }}
spec:
  schedule: {{ .Values.schedule | quote }}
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
          serviceAccountName: {{ include "sweeper.name" . | quote }}
          restartPolicy: Never
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: sweep
              image: {{ .Values.image | quote }}
              imagePullPolicy: {{ .Values.imagePullPolicy }}
              args:
                - sweep
                {{- if eq .Values.scope "cluster" }}
                - --all-namespaces
                {{- end }}
                - --namespace={{ .Release.Namespace }}
                - --min-age={{ .Values.minAge }}
                - --max-deletes={{ int .Values.maxDeletes }}
                - --timeout={{ int .Values.timeoutSeconds }}s
                {{- if .Values.jobs.enabled }}
                - --jobs
                - --oldest-first
                {{- end }}
                {{- with .Values.jobs.selector }}
                - {{ printf "--selector=%s" . | quote }}
                {{- end }}
                {{- if .Values.dryRun }}
                - --dry-run
                {{- else if .Values.events }}
                - --event
                {{- end }}
              terminationMessagePolicy: FallbackToLogsOnError
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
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
