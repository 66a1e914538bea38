apiVersion: v2
name: held-by-finalizer
version: 1.0.0
description: A ConfigMap with a finalizer that no controller will remove, beside a Secret whose value must never be shown.
