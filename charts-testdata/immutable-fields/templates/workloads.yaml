# One map serves as labels and as selector, so a label that is set on it would change the selector too.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: anchored
  labels: &labels
    app: anchored
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      containers: [{name: main, image: app}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  labels:
spec:
  serviceName: db
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      containers: [{name: main, image: app}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
# The server makes this one's selector out of its pods' labels.
apiVersion: v1
kind: ReplicationController
metadata:
  name: legacy
spec:
  template:
    metadata:
      labels: {app: legacy}
    spec:
      containers: [{name: main, image: app}]
---
apiVersion: v1
kind: Pod
metadata:
  name: bare
spec:
  containers: [{name: main, image: app}]
