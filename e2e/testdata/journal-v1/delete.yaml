# helm tidy 0.1.0 was killed after it deleted ConfigMap/anonymous-child.
labels:
  modifiedAt: '1798226611'
  name: shop
  owner: helm
  status: uninstalling
  version: '1'
release:
  chart:
    files: null
    lock: null
    metadata:
      annotations:
        helm-tidy/traced: 595b4dfe-6e9f-46c6-9398-b65046beedfa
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
      started_at: '2026-12-25T19:23:26.261419253Z'
      completed_at: '2026-12-25T19:23:26.305710597Z'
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
      started_at: '2026-12-25T19:23:28.712226668Z'
      completed_at: '2026-12-25T19:23:29.964694477Z'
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
      started_at: '2026-12-25T19:23:30.148969706Z'
      completed_at: '2026-12-25T19:23:31.485805419Z'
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
    deleted: '2026-12-25T19:23:31.905600485Z'
    description: 'helm tidy: unfinished (phase delete, cascade background, hooks done 0)'
    first_deployed: '2026-12-25T19:23:24.452940419Z'
    last_deployed: '2026-12-25T19:23:24.452940419Z'
    status: uninstalling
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
        uid: 595b4dfe-6e9f-46c6-9398-b65046beedfa
      uid: 49bb4c92-0926-45a6-ad22-45ef8447c2d8
- fieldManager: helm
  object:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      annotations:
        helm.sh/hook: pre-install
      name: seed
      uid: b45178d6-e40a-4db3-a27f-3f6f403b4cfe
- fieldManager: helm-tidy
  object:
    apiVersion: batch/v1
    kind: Job
    metadata:
      annotations:
        helm.sh/hook: pre-delete
        helm.sh/hook-weight: '0'
      name: backup
      uid: a04e348c-dfaf-46bc-950c-8a7f8b12a34e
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
- fieldManager: helm-tidy
  object:
    apiVersion: batch/v1
    kind: Job
    metadata:
      annotations:
        helm.sh/hook: pre-delete
        helm.sh/hook-weight: '1'
      name: drain
      uid: 425404b6-d183-4500-9dd7-d89821fd8fdb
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
- fieldManager: kube-controller-manager
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      generateName: web-c585bb559-
      labels:
        app: web
        pod-template-hash: c585bb559
      name: web-c585bb559-4gqvs
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: ReplicaSet
        name: web-c585bb559
        uid: 8d558f70-57f3-4bfa-a891-6f6028fbf338
      uid: 3c668b7b-3289-490a-b19d-9424740cc013
    spec:
      containers:
      - image: web
        imagePullPolicy: Always
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      enableServiceLinks: true
      preemptionPolicy: PreemptLowerPriority
      priority: 0
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      serviceAccount: default
      serviceAccountName: default
      terminationGracePeriodSeconds: 30
