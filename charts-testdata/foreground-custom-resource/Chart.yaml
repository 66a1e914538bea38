apiVersion: v2
name: foreground-custom-resource
version: 1.0.0
description: A custom resource, which hangs in foreground deletion with the Services that an operator gave it.
