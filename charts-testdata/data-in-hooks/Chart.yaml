apiVersion: v2
name: data-in-hooks
version: 1.0.0
description: A claim and a Secret that are hooks, as charts make them to outlive the release.
