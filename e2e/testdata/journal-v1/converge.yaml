# helm tidy 0.1.0 was killed after it deleted ConfigMap/anonymous-child, which a hook owned.
labels:
  modifiedAt: '1798226620'
  name: shop
  owner: helm
  status: uninstalled
  version: '1'
release:
  chart:
    files: null
    lock: null
    metadata:
      annotations:
        helm-tidy/traced: a5bf1286-1d1d-4794-9fa6-f0b71e658d94
      apiVersion: v2
      name: sample
      version: 1.0.0
    schema: null
    templates:
    - name: templates/objects.yaml
      data: YXBpVmVyc2lvbjogYXBwcy92MQpraW5kOiBEZXBsb3ltZW50Cm1ldGFkYXRhOiB7bmFtZTogd2VifQpzcGVjOgogIHNlbGVjdG9yOiB7bWF0Y2hMYWJlbHM6IHthcHA6IHdlYn19CiAgdGVtcGxhdGU6CiAgICBtZXRhZGF0YToge2xhYmVsczoge2FwcDogd2VifX0KICAgIHNwZWM6IHtjb250YWluZXJzOiBbe25hbWU6IG1haW4sIGltYWdlOiB3ZWJ9XX0KLS0tCmFwaVZlcnNpb246IHYxCmtpbmQ6IENvbmZpZ01hcAptZXRhZGF0YToge25hbWU6IHNldHRpbmdzfQotLS0KYXBpVmVyc2lvbjogdjEKa2luZDogQ29uZmlnTWFwCm1ldGFkYXRhOiB7bmFtZTogc2VlZCwgYW5ub3RhdGlvbnM6IHtoZWxtLnNoL2hvb2s6ICJwcmUtaW5zdGFsbCJ9fQotLS0KYXBpVmVyc2lvbjogYmF0Y2gvdjEKa2luZDogSm9iCm1ldGFkYXRhOgogIG5hbWU6IGJhY2t1cAogIGFubm90YXRpb25zOiB7aGVsbS5zaC9ob29rOiBwcmUtZGVsZXRlLCBoZWxtLnNoL2hvb2std2VpZ2h0OiAiMCJ9CnNwZWM6CiAgdGVtcGxhdGU6CiAgICBzcGVjOiB7cmVzdGFydFBvbGljeTogTmV2ZXIsIGNvbnRhaW5lcnM6IFt7bmFtZTogbWFpbiwgaW1hZ2U6IHRhc2t9XX0KLS0tCmFwaVZlcnNpb246IGJhdGNoL3YxCmtpbmQ6IEpvYgptZXRhZGF0YToKICBuYW1lOiBkcmFpbgogIGFubm90YXRpb25zOiB7aGVsbS5zaC9ob29rOiBwcmUtZGVsZXRlLCBoZWxtLnNoL2hvb2std2VpZ2h0OiAiMSJ9CnNwZWM6CiAgdGVtcGxhdGU6CiAgICBzcGVjOiB7cmVzdGFydFBvbGljeTogTmV2ZXIsIGNvbnRhaW5lcnM6IFt7bmFtZTogbWFpbiwgaW1hZ2U6IHRhc2t9XX0KLS0tCmFwaVZlcnNpb246IGJhdGNoL3YxCmtpbmQ6IEpvYgptZXRhZGF0YToKICBuYW1lOiBkZXJlZ2lzdGVyCiAgYW5ub3RhdGlvbnM6IHtoZWxtLnNoL2hvb2s6IHBvc3QtZGVsZXRlLCBoZWxtLnNoL2hvb2std2VpZ2h0OiAiMiJ9CnNwZWM6CiAgdGVtcGxhdGU6CiAgICBzcGVjOiB7cmVzdGFydFBvbGljeTogTmV2ZXIsIGNvbnRhaW5lcnM6IFt7bmFtZTogbWFpbiwgaW1hZ2U6IHRhc2t9XX0KLS0tCmFwaVZlcnNpb246IGJhdGNoL3YxCmtpbmQ6IEpvYgptZXRhZGF0YToKICBuYW1lOiBub3RpZnkKICBhbm5vdGF0aW9uczoge2hlbG0uc2gvaG9vazogcG9zdC1kZWxldGUsIGhlbG0uc2gvaG9vay13ZWlnaHQ6ICIzIn0Kc3BlYzoKICB0ZW1wbGF0ZToKICAgIHNwZWM6IHtyZXN0YXJ0UG9saWN5OiBOZXZlciwgY29udGFpbmVyczogW3tuYW1lOiBtYWluLCBpbWFnZTogdGFza31dfQo=
    values: null
  hooks:
  - delete_policies:
    - before-hook-creation
    events:
    - pre-install
    kind: ConfigMap
    last_run:
      started_at: '2026-12-25T19:23:33.659814754Z'
      completed_at: '2026-12-25T19:23:33.667093936Z'
      phase: Succeeded
    manifest: |-
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: seed, annotations: {helm.sh/hook: "pre-install"}}
    name: seed
    path: sample/templates/objects.yaml
  - events:
    - pre-delete
    kind: Job
    last_run:
      started_at: '2026-12-25T19:23:34.714129766Z'
      completed_at: '2026-12-25T19:23:35.781968816Z'
      phase: Succeeded
    manifest: |-
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: backup
        annotations: {helm.sh/hook: pre-delete, helm.sh/hook-weight: "0"}
      spec:
        template:
          spec: {restartPolicy: Never, containers: [{name: main, image: task}]}
    name: backup
    path: sample/templates/objects.yaml
  - events:
    - pre-delete
    kind: Job
    last_run:
      started_at: '2026-12-25T19:23:35.851528787Z'
      completed_at: '2026-12-25T19:23:36.931068795Z'
      phase: Succeeded
    manifest: |-
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: drain
        annotations: {helm.sh/hook: pre-delete, helm.sh/hook-weight: "1"}
      spec:
        template:
          spec: {restartPolicy: Never, containers: [{name: main, image: task}]}
    name: drain
    path: sample/templates/objects.yaml
    weight: 1
  - events:
    - post-delete
    kind: Job
    last_run:
      started_at: '2026-12-25T19:23:38.218040995Z'
      completed_at: '2026-12-25T19:23:39.279092728Z'
      phase: Succeeded
    manifest: |-
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: deregister
        annotations: {helm.sh/hook: post-delete, helm.sh/hook-weight: "2"}
      spec:
        template:
          spec: {restartPolicy: Never, containers: [{name: main, image: task}]}
    name: deregister
    path: sample/templates/objects.yaml
    weight: 2
  - events:
    - post-delete
    kind: Job
    last_run:
      started_at: '2026-12-25T19:23:39.326693784Z'
      completed_at: '2026-12-25T19:23:40.387808311Z'
      phase: Succeeded
    manifest: |-
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: notify
        annotations: {helm.sh/hook: post-delete, helm.sh/hook-weight: "3"}
      spec:
        template:
          spec: {restartPolicy: Never, containers: [{name: main, image: task}]}
    name: notify
    path: sample/templates/objects.yaml
    weight: 3
  info:
    deleted: '2026-12-25T19:23:37.042575952Z'
    description: 'helm tidy: unfinished (phase converge, cascade background, hooks done 0)'
    first_deployed: '2026-12-25T19:23:33.130714168Z'
    last_deployed: '2026-12-25T19:23:33.130714168Z'
    status: uninstalled
  manifest: |
    ---
    # Source: sample/templates/objects.yaml
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    ---
    # Source: sample/templates/objects.yaml
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: main, image: web}]}
  name: shop
  namespace: $NAMESPACE
  version: 1
objects:
- fieldManager: operator
  object:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: anonymous-grandchild
      ownerReferences:
      - apiVersion: v1
        blockOwnerDeletion: true
        kind: ConfigMap
        name: anonymous-child
        uid: a5bf1286-1d1d-4794-9fa6-f0b71e658d94
      uid: 4b87ed4f-a8ce-41e5-80b3-eb15b0086ee5
- fieldManager: kube-controller-manager
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      generateName: notify-
      labels:
        batch.kubernetes.io/controller-uid: 90d42910-abe4-4da6-915e-1d65f64cb44c
        batch.kubernetes.io/job-name: notify
        controller-uid: 90d42910-abe4-4da6-915e-1d65f64cb44c
        job-name: notify
      name: notify-x97hp
      ownerReferences:
      - apiVersion: batch/v1
        blockOwnerDeletion: true
        controller: true
        kind: Job
        name: notify
        uid: 90d42910-abe4-4da6-915e-1d65f64cb44c
      uid: 973ba9da-7c41-4a0d-9557-57da2ae41e4e
    spec:
      containers:
      - image: task
        imagePullPolicy: Always
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      enableServiceLinks: true
      preemptionPolicy: PreemptLowerPriority
      priority: 0
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      serviceAccount: default
      serviceAccountName: default
      terminationGracePeriodSeconds: 30
