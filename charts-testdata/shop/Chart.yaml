apiVersion: v2
name: shop
version: 1.0.0
description: A web tier and a database, whose dependents stay behind when the garbage collector does not work.
