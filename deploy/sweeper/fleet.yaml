# Makes this folder a Fleet bundle. ../fleet/gitrepo.yaml rolls it out.
defaultNamespace: helm-tidy
helm:
  releaseName: helm-tidy
  values:
    image: helm-tidy:local # the published image, or yours
    scope: cluster
    dryRun: true # until you have read the logs
    jobs:
      enabled: false # true also removes succeeded Jobs, such as those that Fleet makes for each commit
    watcher:
      enabled: true
      # Fleet stores a record beside its release. Trust the namespaces whose charts have cluster-scoped hooks.
      trustedNamespaces: []
