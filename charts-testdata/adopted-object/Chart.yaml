apiVersion: v2
name: adopted-object
version: 1.0.0
description: A ConfigMap that a second release can adopt, and that Helm then deletes with the first.
