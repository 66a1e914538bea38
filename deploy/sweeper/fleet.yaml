# Makes this folder a Fleet bundle. ../fleet/gitrepo.yaml rolls it out.
defaultNamespace: helm-tidy
helm:
  releaseName: helm-tidy
  values:
    image: helm-tidy:local # yours, built from the Dockerfile
    scope: cluster
    dryRun: true # until you have read a night's log
