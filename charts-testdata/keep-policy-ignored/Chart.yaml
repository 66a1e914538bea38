apiVersion: v2
name: keep-policy-ignored
version: 1.0.0
description: Objects marked to be kept, one of them inside a List, where Helm does not look.
