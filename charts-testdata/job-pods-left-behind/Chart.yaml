apiVersion: v2
name: job-pods-left-behind
version: 1.0.0
description: A finished Job and a DaemonSet, whose pods and revisions stay when the garbage collector does not work.
