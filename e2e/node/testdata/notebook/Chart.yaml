apiVersion: v2
name: notebook
description: Keeps a note on a claim of its manifest, which plain Helm would delete
version: 1.0.0
