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
  # From here on: helm template shop CHART | helm tidy patches --for flux --release-name shop
  postRenderers:
    - kustomize:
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
