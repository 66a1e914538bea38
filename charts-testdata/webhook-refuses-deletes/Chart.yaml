apiVersion: v2
name: webhook-refuses-deletes
version: 1.0.0
description: A webhook that fails closed, and so refuses the deletes of its own release.
