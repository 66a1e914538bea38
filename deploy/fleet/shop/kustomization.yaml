apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
patches:
  - target:
      group: apps
      kind: Deployment
    patch: |
      - {op: move, from: /spec, path: /helm-tidy-spec}
  - target:
      group: apps
      kind: StatefulSet
    patch: |
      - {op: move, from: /spec, path: /helm-tidy-spec}
  - target:
      group: apps
      kind: Deployment
      name: shop-web
    patch: |
      {apiVersion: "v1", helm-tidy-spec: {template: {metadata: {labels: {helm-tidy/release: "shop"}}}}, kind: "Patch", metadata: {labels: {helm-tidy/release: "shop"}, name: "helm-tidy"}}
  - target:
      group: apps
      kind: StatefulSet
      name: shop-db
    patch: |
      {apiVersion: "v1", helm-tidy-spec: {template: {metadata: {labels: {helm-tidy/release: "shop"}}}}, kind: "Patch", metadata: {labels: {helm-tidy/release: "shop"}, name: "helm-tidy"}}
  - target:
      group: apps
      kind: Deployment
    patch: |
      - {op: move, from: /helm-tidy-spec, path: /spec}
  - target:
      group: apps
      kind: StatefulSet
    patch: |
      - {op: move, from: /helm-tidy-spec, path: /spec}
