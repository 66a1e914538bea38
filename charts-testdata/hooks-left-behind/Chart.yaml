apiVersion: v2
name: hooks-left-behind
version: 1.0.0
description: A hook for every event, with a test pod and a ClusterRole among them. Helm removes none.
