# helm tidy 0.1.0 was killed before it created the second pre-delete hook.
labels:
  modifiedAt: '1798226613'
  name: shop
  owner: helm
  status: deployed
  version: '1'
release:
  chart:
    files: null
    lock: null
    metadata:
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
      started_at: '2026-12-25T19:23:29.988771965Z'
      completed_at: '2026-12-25T19:23:30.060870093Z'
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
      started_at: '2026-12-25T19:23:32.0811928Z'
      completed_at: '2026-12-25T19:23:33.203584952Z'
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
      started_at: '2026-12-25T19:23:33.330970141Z'
      completed_at: ''
      phase: Running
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
      started_at: ''
      completed_at: ''
      phase: ''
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
      started_at: ''
      completed_at: ''
      phase: ''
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
    deleted: ''
    description: 'Install complete; helm tidy: unfinished (phase pre-delete, cascade background, hooks done 1)'
    first_deployed: '2026-12-25T19:23:28.456636934Z'
    last_deployed: '2026-12-25T19:23:28.456636934Z'
    status: deployed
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
- fieldManager: helm
  object:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      annotations:
        helm.sh/hook: pre-install
      name: seed
      uid: 38b716c2-eac2-42df-9ce1-5e4ef4b119e3
- fieldManager: helm
  object:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      annotations:
        meta.helm.sh/release-name: shop
        meta.helm.sh/release-namespace: $NAMESPACE
      labels:
        app.kubernetes.io/managed-by: Helm
      name: settings
      uid: 88f889a8-b88f-4fc2-82ad-cb7cfe7e02be
- fieldManager: helm
  object:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      annotations:
        deployment.kubernetes.io/revision: '1'
        meta.helm.sh/release-name: shop
        meta.helm.sh/release-namespace: $NAMESPACE
      labels:
        app.kubernetes.io/managed-by: Helm
      name: web
      uid: 74f057b7-f704-4414-9c53-4cd2dd475512
    spec:
      progressDeadlineSeconds: 600
      replicas: 1
      revisionHistoryLimit: 10
      selector:
        matchLabels:
          app: web
      strategy:
        rollingUpdate:
          maxSurge: 25%
          maxUnavailable: 25%
        type: RollingUpdate
      template:
        metadata:
          labels:
            app: web
        spec:
          containers:
          - image: web
            imagePullPolicy: Always
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
- fieldManager: helm-tidy
  object:
    apiVersion: batch/v1
    kind: Job
    metadata:
      annotations:
        helm.sh/hook: pre-delete
        helm.sh/hook-weight: '0'
      name: backup
      uid: 3c44c837-1829-49de-881d-90606efbbe3b
    spec:
      backoffLimit: 6
      completionMode: NonIndexed
      completions: 1
      manualSelector: false
      parallelism: 1
      podReplacementPolicy: TerminatingOrFailed
      suspend: false
      template:
        spec:
          containers:
          - image: task
            imagePullPolicy: Always
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
- fieldManager: operator
  object:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: anonymous-child
      ownerReferences:
      - apiVersion: v1
        blockOwnerDeletion: true
        kind: ConfigMap
        name: settings
        uid: 88f889a8-b88f-4fc2-82ad-cb7cfe7e02be
      uid: cc27deeb-3045-4602-b1b8-4ed4c378decf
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
        uid: cc27deeb-3045-4602-b1b8-4ed4c378decf
      uid: 53dd863a-13fb-4596-bd53-69315011c7dc
