apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-webhook
spec:
  selector: {app: {{ .Release.Name }}-webhook}
  ports:
    - {port: 443, protocol: TCP}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ .Release.Namespace }}-{{ .Release.Name }}
  {{- with .Values.hook }}
  annotations: {helm.sh/hook: {{ . }}}
  {{- end }}
webhooks:
  - name: guard.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      # The Service has no such port, so every call fails without a connection being tried.
      service: {namespace: {{ .Release.Namespace }}, name: {{ .Release.Name }}-webhook, port: 8443}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ .Release.Namespace }}}
    rules:
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
