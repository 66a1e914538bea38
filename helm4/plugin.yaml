# Helm 4 takes only a plugin as --post-renderer. scripts/install links this folder beside the main plugin.
apiVersion: v1
type: postrenderer/v1
name: helm-tidy
version: 0.3.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: ${HELM_PLUGIN_DIR}/../bin/helm-tidy
      args: [post-render]
