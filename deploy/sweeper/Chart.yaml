apiVersion: v2
name: helm-tidy-sweeper
description: Runs helm tidy sweep on a schedule, to remove what the garbage collector owes and succeeded Jobs
type: application
version: 0.2.0
kubeVersion: ">=1.21.0-0"
