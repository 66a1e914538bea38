apiVersion: v2
name: look-alike-claims
version: 1.0.0
description: A StatefulSet whose selector names no release, so that the claims of every release carry the same labels.
