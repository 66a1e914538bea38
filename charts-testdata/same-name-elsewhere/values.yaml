# A namespace that the releases share.
monitoring: monitoring
