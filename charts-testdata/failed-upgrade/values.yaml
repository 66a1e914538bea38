# Names the ConfigMap.
generation: first
# Adds a Service that the API server rejects.
broken: false
