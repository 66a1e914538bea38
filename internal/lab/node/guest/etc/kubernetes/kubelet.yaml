apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
makeIPTablesUtilChains: false
# The lab's API server has no client certificate to show.
authentication:
  anonymous: {enabled: true}
  webhook: {enabled: false}
authorization: {mode: AlwaysAllow}
# No image could be pulled again.
imageGCHighThresholdPercent: 100
# Measuring every container's files is dear on an emulated processor.
localStorageCapacityIsolation: false
