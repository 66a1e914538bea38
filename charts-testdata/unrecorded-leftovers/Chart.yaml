apiVersion: v2
name: unrecorded-leftovers
version: 1.0.0
description: A subchart's CRD and a controller's lease, neither of which is in the release's record.
dependencies:
  - name: operator
    version: 1.0.0
