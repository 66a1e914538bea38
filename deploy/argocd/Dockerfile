# The plugin's sidecar. ARGOCD_IMAGE is the image that your argocd-repo-server runs, which has helm and bash.
ARG ARGOCD_IMAGE
ARG TIDY_IMAGE=helm-tidy:local
FROM ${TIDY_IMAGE} AS tidy

FROM ${ARGOCD_IMAGE}
COPY --from=tidy /helm-tidy /usr/local/bin/helm-tidy
COPY plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
