apiVersion: v2
name: shared-hook
version: 1.0.0
description: Hooks whose names do not depend on the release, so that two releases share them.
