apiVersion: v2
name: namespace-takes-others
version: 1.0.0
description: A Namespace among the templates, which Helm deletes with whatever others have put in it.
