apiVersion: v2
name: same-name-elsewhere
version: 1.0.0
description: Objects outside the release's namespace, labelled just as those of its namesake in another one.
