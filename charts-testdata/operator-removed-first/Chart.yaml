apiVersion: v2
name: operator-removed-first
version: 1.0.0
description: An operator beside its custom resource, whose finalizer nothing removes once Helm has deleted both.
