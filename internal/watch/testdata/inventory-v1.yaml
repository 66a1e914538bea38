apiVersion: v1
binaryData:
  objects.json.gz: H4sIAAAAAAAA/7SUT2/jNhDF7/0UwZxagFbttEhbAT01QP+iBZKeGugwJMcWK4rUkkMnWUPffUHKf2JbCPayN4Kk5s37zaN24OX/pDhC/bSDzjgN9Q5+DT4NUAMOhl6YXDTexar7MVbGg4A/yzX4JUX2/QNFn4Kie1obZ9h4B6MAhz1BDc9Gb4hjRS/YD5Yq5XsQoIKOWaYjGqDmkGgcxbW6RFbtSe4PLw+V44Aql9fU5372Yr3ZBGRagIANOcrrv7Gn37zvctmAbhITEJKbDEfGwFDD7fL2brFcLZarf1e39XJZL5f/gQAqwheHq3I4NrM9B4mqwsStD+YjZhpX2B68pfeNSM8goEdn1hT5gpSA9trQ6VzAEOieLDEdN3zk8x1rIv/O1B9LxoHURCQkS9NqS0HmFahAyATN2AiQxmnjNkU++6i/IILcV7pKJ1xcasaxmZsEDkM8KT4yMq2TfSR+X1jLC/QWuawmcpEsKfZhEvhZS8GGwo1xN1+jkN/kcFs0fYk3Uz+UrzNEjYzQCLAoyZZjHIZJbxzPJjB445jC/It844hUOJmBGqzfGAcCUqR/nH3dz7YR8OzLe3vandnukqRFfI05BgK02RSXsFL4vVQ/kPxJfqfv1ivIFVApnxwfo6mD2U4dgjaxO3vezViCwgFVV5KSQ0WWMGbV2PoBZvk/+9BZj3rPpBFgXGR0auJXPmzyaEK3R0OvUENLtq/Ye9sZrtY2vShdGf9tYSJgiza9kf2Q0Jq1oTy+fPfgv1AKhpncLHXlfdDGzYf5r2Lt3VBZQk2hyARSx3F87nAPRd+2fKwd26ow2DOutqsqu6220+hUi4HPCLYYH5M87E+xLqitpZnf3eFfGBn7IV94mr/RjF99CgAA//8Vl2dqTQYAAA==
data:
  release.json: '{"name":"shop","namespace":"demo","storageNamespace":"flux-system","driver":"secret","recordUID":"1234","recordResourceVersion":"56","uninstallBegan":"2026-01-01T13:00:00Z","uninstallEnded":"2026-01-01T14:00:00Z","traced":["78"]}'
  version: "1"
kind: ConfigMap
metadata:
  labels:
    helm-tidy/inventory: flux-system
  name: inventory-694a8b25d8d81dc705a8fc3a
