apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sprockets.subchart.example.com
spec:
  group: subchart.example.com
  scope: Namespaced
  names: {kind: Sprocket, plural: sprockets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
