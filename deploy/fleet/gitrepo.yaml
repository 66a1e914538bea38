# Rolls the sweeper out to every downstream cluster. A copy in the namespace fleet-local covers the management
# cluster, which is where Fleet's own Jobs pile up.
apiVersion: fleet.cattle.io/v1alpha1
kind: GitRepo
metadata:
  name: helm-tidy
  namespace: fleet-default
spec:
  repo: https://git.example.com/platform/helm-tidy # your copy of this repository
  branch: main
  paths: [deploy/sweeper]
  targets:
    - clusterSelector: {}
