apiVersion: v2
name: orphaned-pods
version: 1.0.0
description: A Deployment whose labels never name the release, so that nothing leads back from its pods once they are orphaned.
