apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: kept-in-list
      annotations: {helm.sh/resource-policy: keep}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kept
  annotations: {helm.sh/resource-policy: keep}
spec:
  selector:
    matchLabels: {app: kept}
  template:
    metadata:
      labels: {app: kept}
    spec:
      containers:
        - {name: web, image: web}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kept-later
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ordinary
