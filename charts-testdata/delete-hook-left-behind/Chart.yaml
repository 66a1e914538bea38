apiVersion: v2
name: delete-hook-left-behind
version: 1.0.0
description: A pre-delete Job, which Helm runs and then leaves.
