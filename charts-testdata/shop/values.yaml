web:
  replicas: 2
  # "slow" and "dead" are the lab's nodes.
  node: ""
