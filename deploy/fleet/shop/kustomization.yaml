apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
patches:
  - target:
      group: apps
      kind: Deployment
      name: shop-web
    patch: |
      - {op: add, path: /metadata/labels/helm-tidy~1release, value: "shop"}
      - {op: add, path: /spec/template/metadata/labels/helm-tidy~1release, value: "shop"}
  - target:
      group: apps
      kind: StatefulSet
      name: shop-db
    patch: |
      - {op: add, path: /metadata/labels/helm-tidy~1release, value: "shop"}
      - {op: add, path: /spec/template/metadata/labels/helm-tidy~1release, value: "shop"}
