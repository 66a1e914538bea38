# Installs the watcher and the sweeper for the whole cluster.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: helm-tidy
  namespace: flux-system
spec:
  interval: 1h
  url: https://git.example.com/platform/helm-tidy # your copy of this repository
  ref: {branch: main}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: helm-tidy
  namespace: flux-system
spec:
  interval: 1h
  releaseName: helm-tidy
  targetNamespace: helm-tidy
  install: {createNamespace: true}
  chart:
    spec:
      chart: deploy/sweeper
      sourceRef: {kind: GitRepository, name: helm-tidy}
  values:
    image: helm-tidy:local # the published image, or yours
    scope: cluster
    dryRun: true # until you have read the logs
    watcher:
      enabled: true
      # Flux stores a record beside its HelmRelease. Name the namespaces whose HelmReleases have a targetNamespace.
      trustedNamespaces: [flux-system]
