apiVersion: v2
name: crd-takes-others
version: 1.0.0
description: A CRD among the templates, which Helm deletes with everybody's objects of that kind.
