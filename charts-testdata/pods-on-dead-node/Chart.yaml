apiVersion: v2
name: pods-on-dead-node
version: 1.0.0
description: A pod that stays Terminating, because its node never confirms that it has stopped.
