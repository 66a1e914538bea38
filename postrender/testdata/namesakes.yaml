# Objects that a loose patch target would confuse.
apiVersion: v1
kind: Pod
metadata: {name: a.b}
---
apiVersion: v1
kind: Pod
metadata: {name: a-b, labels: {app: dash}}
---
apiVersion: v1
kind: Pod
metadata: {name: a-b, namespace: other}
---
apiVersion: example.com/v1
kind: Pod
metadata: {name: a-b}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: a-b, annotations: {helm.sh/hook: pre-install}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: a-b, namespace: other}
