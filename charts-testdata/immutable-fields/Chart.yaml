apiVersion: v2
name: immutable-fields
description: Workloads whose upgrade fails, or loses its pods, if a label lands in the wrong place.
version: 1.0.0
