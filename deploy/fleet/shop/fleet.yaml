# Fleet applies the kustomization.yaml beside this file to the rendered chart. To make it:
#   helm template shop CHART | helm tidy patches --for fleet --release-name shop > kustomization.yaml
defaultNamespace: demo
helm:
  releaseName: shop
  repo: https://charts.example.com
  chart: shop
  version: 1.0.0
kustomize:
  dir: .
