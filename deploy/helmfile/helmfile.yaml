releases:
  - name: shop
    namespace: demo
    # The hook cannot see helmfile's --kube-context, so the release must name its own.
    kubeContext: my-cluster
    chart: ./chart
    # Helm 4 finds the plugin of this name. Helm 3 finds the program, which must be on the PATH.
    postRenderer: helm-tidy
    postRendererArgs: [--release-name=shop]
    hooks:
      - events: [postuninstall]
        showlogs: true
        command: helm
        args:
          - tidy
          - sweep
          - "{{ .Release.Name }}"
          - "--namespace={{ .Release.Namespace }}"
          - '--kube-context={{ required "set kubeContext on the release" .Release.KubeContext }}'
