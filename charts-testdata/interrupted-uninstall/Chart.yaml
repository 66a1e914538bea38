apiVersion: v2
name: interrupted-uninstall
version: 1.0.0
description: Something for every step of an uninstall, so that it can be cut short in each of them.
