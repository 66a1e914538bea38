apiVersion: v2
name: hook-pod-pins-claim
version: 1.0.0
description: A claim that stays Terminating, because the finished pod of a hook mounted it.
