# Helm's legacy manifest format, as it is the only one that both Helm 3 and Helm 4 load.
name: tidy
version: 0.3.0
usage: uninstall releases and prove that nothing is left
description: Uninstall Helm releases and prove that nothing is left
command: $HELM_PLUGIN_DIR/bin/helm-tidy
hooks:
  install: sh "$HELM_PLUGIN_DIR/scripts/install"
  update: sh "$HELM_PLUGIN_DIR/scripts/install"
  # Inline, because Helm removes the plugin's files before it runs this hook.
  delete: rm -f "$(dirname "$HELM_PLUGIN_DIR")/tidy-post-renderer"
