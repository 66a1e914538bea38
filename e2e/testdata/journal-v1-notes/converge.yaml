# helm tidy 0.2.0 was killed under --delete-generated, before it deleted Secret/tls and Lease/leader.
labels:
  modifiedAt: "1798550215"
  name: shop
  owner: helm
  status: uninstalled
  version: "1"
objects:
- fieldManager: keymaker
  object:
    apiVersion: apps/v1
    data: {}
    kind: ControllerRevision
    metadata:
      labels:
        app.kubernetes.io/instance: shop
      name: shop-set-free
      uid: 66e9ac98-3ee7-4c16-be3f-dc7dce5a9019
    revision: 1
- fieldManager: keymaker
  object:
    apiVersion: coordination.k8s.io/v1
    kind: Lease
    metadata:
      name: leader
      uid: 9dd9cad0-6410-4cf5-9a4f-70c0c6e24e4b
    spec:
      holderIdentity: db-0_0c1d
      leaseDurationSeconds: 60
- fieldManager: kube-controller-manager
  object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      finalizers:
      - kubernetes.io/pvc-protection
      labels:
        app: db
      name: data-db-0
      uid: 305df69e-ee93-4902-a9a5-d056f658ad10
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 1Gi
      volumeMode: Filesystem
- fieldManager: keymaker
  object:
    apiVersion: v1
    data:
      password: Y29ycmVjdC1ob3JzZQ==
    kind: Secret
    metadata:
      name: password
      uid: a69524d3-c4b4-4034-a1da-dbb1e258951d
    type: Opaque
- fieldManager: keymaker
  object:
    apiVersion: v1
    data:
      password: Y29ycmVjdC1ob3JzZQ==
    kind: Secret
    metadata:
      labels:
        app.kubernetes.io/instance: shop
      name: tls
      uid: 6628c1e8-a6e2-4ff9-af6d-51a9ad43f462
    type: Opaque
release:
  chart:
    files: null
    lock: null
    metadata:
      annotations:
        helm-tidy/traced: 6628c1e8-a6e2-4ff9-af6d-51a9ad43f462 66e9ac98-3ee7-4c16-be3f-dc7dce5a9019/orphaned
          9dd9cad0-6410-4cf5-9a4f-70c0c6e24e4b 9dd9cad0-6410-4cf5-9a4f-70c0c6e24e4b/held-by/d29151b306f22e31
          a69524d3-c4b4-4034-a1da-dbb1e258951d/key-to-data
      apiVersion: v2
      name: sample
      version: 1.0.0
    schema: null
    templates:
    - data: LS0tCmFwaVZlcnNpb246IGFwcHMvdjEKa2luZDogU3RhdGVmdWxTZXQKbWV0YWRhdGE6IHtuYW1lOiBkYiwgfQpzcGVjOiB7c2VydmljZU5hbWU6IGRiLCBzZWxlY3Rvcjoge21hdGNoTGFiZWxzOiB7YXBwOiBkYn19LCB0ZW1wbGF0ZToge21ldGFkYXRhOiB7bGFiZWxzOiB7YXBwOiBkYn19LCBzcGVjOiB7Y29udGFpbmVyczogW3tuYW1lOiBtYWluLCBpbWFnZToga2V5bWFrZXJ9XSwgdm9sdW1lczogW3tuYW1lOiBwYXNzd29yZCwgc2VjcmV0OiB7c2VjcmV0TmFtZTogcGFzc3dvcmR9fV19fSwgdm9sdW1lQ2xhaW1UZW1wbGF0ZXM6IFt7bWV0YWRhdGE6IHtuYW1lOiBkYXRhfSwgc3BlYzoge2FjY2Vzc01vZGVzOiBbUmVhZFdyaXRlT25jZV0sIHJlc291cmNlczoge3JlcXVlc3RzOiB7c3RvcmFnZTogMUdpfX19fV19Ci0tLQphcGlWZXJzaW9uOiB2MQpraW5kOiBTZXJ2aWNlQWNjb3VudAptZXRhZGF0YToge25hbWU6IGJvdCwgfQoKLS0tCmFwaVZlcnNpb246IHJiYWMuYXV0aG9yaXphdGlvbi5rOHMuaW8vdjEKa2luZDogUm9sZQptZXRhZGF0YToge25hbWU6IGJvdCwgbmFtZXNwYWNlOiB0ZXN0MX0KcnVsZXM6IFt7YXBpR3JvdXBzOiBbIiJdLCByZXNvdXJjZXM6IFtzZWNyZXRzXSwgdmVyYnM6IFsiKiJdfV0KLS0tCmFwaVZlcnNpb246IHJiYWMuYXV0aG9yaXphdGlvbi5rOHMuaW8vdjEKa2luZDogUm9sZUJpbmRpbmcKbWV0YWRhdGE6IHtuYW1lOiBib3QsIG5hbWVzcGFjZTogdGVzdDF9CnJvbGVSZWY6IHthcGlHcm91cDogcmJhYy5hdXRob3JpemF0aW9uLms4cy5pbywga2luZDogUm9sZSwgbmFtZTogYm90fQpzdWJqZWN0czogW3traW5kOiBTZXJ2aWNlQWNjb3VudCwgbmFtZTogYm90LCBuYW1lc3BhY2U6IHRlc3QxfV0KLS0tCmFwaVZlcnNpb246IHYxCmtpbmQ6IENvbmZpZ01hcAptZXRhZGF0YToge25hbWU6IHBhcmVudCwgZmluYWxpemVyczogW29ycGhhbl19CmRhdGE6IHtrZXk6IHZhbHVlfQo=
      name: templates/objects.yaml
    values: null
  info:
    deleted: "2026-12-29T13:16:55.685377235Z"
    description: 'helm tidy: unfinished (phase converge, cascade background, hooks
      done 0)'
    first_deployed: "2026-12-29T13:16:54.014877603Z"
    last_deployed: "2026-12-29T13:16:54.014877603Z"
    status: uninstalled
  manifest: |
    ---
    # Source: sample/templates/objects.yaml
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: bot, }
    ---
    # Source: sample/templates/objects.yaml
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: parent, finalizers: [orphan]}
    data: {key: value}
    ---
    # Source: sample/templates/objects.yaml
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: bot, namespace: $NAMESPACE}
    rules: [{apiGroups: [""], resources: [secrets], verbs: ["*"]}]
    ---
    # Source: sample/templates/objects.yaml
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: bot, namespace: $NAMESPACE}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: bot}
    subjects: [{kind: ServiceAccount, name: bot, namespace: $NAMESPACE}]
    ---
    # Source: sample/templates/objects.yaml
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db, }
    spec: {serviceName: db, selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: keymaker}], volumes: [{name: password, secret: {secretName: password}}]}}, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}
  name: shop
  namespace: $NAMESPACE
  version: 1
