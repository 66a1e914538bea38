apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: helm-tidy
spec:
  init:
    command: [bash, -euo, pipefail, -c]
    args:
      - |
        # With a Chart.lock, Helm fetches only from repositories that have been added. Applications are built at
        # the same time, so each gets a list of its own.
        scratch=$(mktemp -d)
        trap 'rm -rf "$scratch"' EXIT
        export HELM_REPOSITORY_CONFIG=$scratch/repositories.yaml HELM_REPOSITORY_CACHE=$scratch
        count=0
        for url in $(helm dependency list --max-col-width 2048 | tr -s ' \t' '\n' | sed -n '/^https\{0,1\}:/p' | sort -u); do
          helm repo add "dependency-$((++count))" "$url"
        done
        helm dependency build
  generate:
    # Without pipefail, a chart that fails to render would read as an empty application, and be pruned.
    command: [bash, -euo, pipefail, -c]
    args:
      - |
        # An Application outside Argo CD's own namespace is named NAMESPACE_NAME.
        release=${ARGOCD_ENV_RELEASE:-${ARGOCD_APP_NAME##*_}}
        helm template "$release" . --namespace "$ARGOCD_APP_NAMESPACE" --include-crds --skip-tests \
          --kube-version "$KUBE_VERSION" --api-versions "$KUBE_API_VERSIONS" \
          ${ARGOCD_ENV_VALUES:+--values "$ARGOCD_ENV_VALUES"} |
          helm-tidy post-render --release-name "$release"
