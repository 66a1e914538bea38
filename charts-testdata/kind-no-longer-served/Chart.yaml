apiVersion: v2
name: kind-no-longer-served
version: 1.0.0
description: Custom resources whose CRD, or its version, goes before the release does. Helm then cannot uninstall it.
