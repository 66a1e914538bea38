# plugin.complete does the work. The commands are listed because Helm otherwise fails on `-n <TAB>` before it asks the plugin.
commands:
  - name: doctor
  - name: install
  - name: patches
  - name: post-render
  - name: prune
  - name: scan
  - name: sweep
  - name: template
  - name: uninstall
  - name: upgrade
  - name: verify
  - name: version
  - name: watch
