# To make the patches again: helm template shop CHART | helm tidy patches --for flux --release-name shop --update THIS-FILE
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: charts
  namespace: demo
spec:
  interval: 1h
  url: https://charts.example.com
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
  namespace: demo
spec:
  interval: 10m
  releaseName: shop
  chart:
    spec:
      chart: shop
      version: 1.0.0 # pinned, as the patches fit one version of the chart
      sourceRef: {kind: HelmRepository, name: charts}
  driftDetection:
    mode: enabled
  postRenderers:
    - kustomize:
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
