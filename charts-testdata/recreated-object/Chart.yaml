apiVersion: v2
name: recreated-object
version: 1.0.0
description: A ConfigMap that its controller, while shutting down, creates again without labels.
