apiVersion: v2
name: helm-tidy-sweeper
description: Removes what uninstalls and the garbage collector leave behind, on a schedule or as it happens
type: application
version: 0.3.0
kubeVersion: ">=1.21.0-0"
