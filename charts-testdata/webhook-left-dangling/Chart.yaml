apiVersion: v2
name: webhook-left-dangling
version: 1.0.0
description: An operator that registers webhooks and APIServices at run time, which then point at a Service that is gone.
