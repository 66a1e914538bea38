spec:
  template:
    spec:
      containers:
        - name: helm-tidy
          image: helm-tidy-argocd:local # yours, built from the Dockerfile beside this file
          command: [/var/run/argocd/argocd-cmp-server]
          env:
            - {name: HOME, value: /tmp} # for Helm's cache, as the rest is read-only
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: var-files, mountPath: /var/run/argocd}
            - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
            - {name: helm-tidy-tmp, mountPath: /tmp}
      volumes:
        - {name: helm-tidy-tmp, emptyDir: {}}
