apiVersion: v2
name: foreground-services
version: 1.0.0
description: Ten Services, whose foreground deletion never ends on Kubernetes 1.18.
