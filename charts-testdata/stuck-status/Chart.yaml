apiVersion: v2
name: stuck-status
version: 1.0.0
description: A hook that fails or never ends, which leaves the release failed, pending or uninstalling.
