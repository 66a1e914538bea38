# In a published chart, the image that was published with it. In the source, the name that `scripts/image save` gives.
image: helm-tidy:local
imagePullPolicy: IfNotPresent
imagePullSecrets: []

# When the sweeper runs. With "", there is no sweeper, and the chart installs only what else is enabled.
schedule: "17 3 * * *"

# "namespace" covers the namespace that the chart is installed in, with a Role. "cluster" covers all, with a ClusterRole.
scope: namespace

# Log the plans and change nothing. The sweeper's and the watcher's roles then grant no delete or patch.
dryRun: false

# Keep what was created, completed or deleted more recently than this.
minAge: 1h
# The most that one sweep, or the watcher for one release, may delete. A Job and its pod count as two. A sweep takes
# the oldest Jobs that fit. If anything else passes the cap, nothing is deleted and a Warning Event says so.
maxDeletes: 1000
timeoutSeconds: 600

jobs:
  # Also remove succeeded Jobs that are known not to come back, and their pods, whoever in the scope made them.
  enabled: false
  # Only those that match this label selector, even if a controller owns them.
  selector: ""

# Record an Event in each namespace where something was removed.
events: true

rbac:
  # With scope: namespace, the roles hold only what the namespace's admin may grant. This adds the rest, which scope: cluster
  # always has: deleting Endpoints, EndpointSlices and ControllerRevisions, and listing Flux's HelmReleases and, for the
  # watcher, every other kind. Whoever installs the chart must have those rights.
  beyondAdmin: false
  # Allow listing Secrets, which is where Helm keeps release records. It exposes every Secret in scope.
  # Without it, a Job or other object that has Helm's ownership annotations is kept.
  readReleaseRecords: false
  # More rules for the role. An object whose owner is a custom resource is kept unless the sweeper may get and list that kind.
  extraRules: []

# The watcher finishes the uninstalls that Flux, Fleet, Terraform or plain Helm begin.
# It must read Secrets, because that is where Helm keeps its records. Its role lets it read every Secret in scope.
watcher:
  enabled: false
  # How long a release must have been gone.
  grace: 1m
  # Namespaces whose records may reach beyond their own namespace, such as flux-system, or "*". Whoever may write a
  # Secret in one of them can have the watcher delete hooks and leftovers anywhere. It needs scope: cluster.
  trustedNamespaces: []
  # With more than one, the others stand by.
  replicas: 1
  # More rules for its role, such as get, list, watch, patch and delete on the custom resources that your charts use as hooks.
  extraRules: []
  # Needs the Prometheus Operator's CRDs.
  serviceMonitor:
    enabled: false
    labels: {}

# A CronJob for `uninstall --expired`, which removes the releases that have passed their label helm-tidy/release-ttl.
expiry:
  enabled: false
  schedule: "7 * * * *"
  # The ClusterRole that it runs with, in the scope above. The chart cannot know what your releases hold, so you name it.
  # It must allow all that `helm uninstall` of those releases needs, and list on the kinds that they make.
  clusterRole: ""
  # With scope: cluster, the namespaces, or "*", whose releases may have delete hooks or objects elsewhere. Others are skipped.
  trustedNamespaces: []
  # More flags, such as --delete-all, which also removes the data and the emptied namespace.
  extraArgs: []

resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 512Mi}
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
