apiVersion: v2
name: slow-collector
description: Many pods, which the garbage collector removes at about 20 a second.
version: 1.0.0
