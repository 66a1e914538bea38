# No image is published. Build one from the project's Dockerfile, and push it where your nodes can pull it.
image: helm-tidy:local
imagePullPolicy: IfNotPresent
imagePullSecrets: []

schedule: "17 3 * * *"

# "namespace" sweeps the namespace that the chart is installed in, with a Role. "cluster" sweeps all, with a ClusterRole.
scope: namespace

# Log the plan and change nothing. The role then grants no write.
dryRun: false

# Keep what was created, completed or deleted more recently than this.
minAge: 1h
# Fail, and delete nothing, if there is more than this to delete. A Job and its pod count as two.
maxDeletes: 1000
timeoutSeconds: 600

jobs:
  # Also remove succeeded Jobs that would not run again, and their pods.
  enabled: true
  # Only those that match this label selector, even if a controller owns them.
  selector: ""

# Record an Event in each namespace where something was removed.
events: true

rbac:
  # Allow listing Secrets, which is where Helm keeps release records. It exposes every Secret in scope.
  # Without it, a Job or other object that has Helm's ownership annotations is kept.
  readReleaseRecords: false
  # More rules for the role. An object whose owner is a custom resource is kept unless the sweeper may get and list that kind.
  extraRules: []

resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 512Mi}
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
