apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.{{ .Release.Namespace }}.example.com
  {{- with .Values.hook }}
  annotations: {helm.sh/hook: {{ . }}}
  {{- end }}
spec:
  group: {{ .Release.Namespace }}.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
