apiVersion: v2
name: failed-upgrade
version: 1.0.0
description: An upgrade that fails half way, after which Helm forgets what the earlier revision made.
