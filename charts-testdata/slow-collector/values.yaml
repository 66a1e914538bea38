deployments: 3
replicas: 3
