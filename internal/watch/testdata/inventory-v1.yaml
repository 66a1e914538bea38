apiVersion: v1
binaryData:
  objects.json.gz: H4sIAAAAAAAA/7SUzW7rNhCF932KYFYtQKt2WqStgG7aAP1FCyRdNdBiSI4tVhSpkkMnuYbe/YKUf2JbCO7m7giSmsPzzRntwMv/SHGE+mkHnXEa6h38EnwaoAYcDL0wuWi8i1X3fayMBwF/lGvwc4rs+weKPgVF97Q2zrDxDkYBDnuCGp6N3hDHil6wHyxVyvcgQAUds0xHNEDNIdE4imt1iazak9zvXh4qxwFVLq+pz+/Zi/VmE5BpAQI25Civ/8KefvW+y2UDuklMQEhuMhwZA0MNt8vbu8VytViu/lnd1stlvVz+CwKoCF8crsrh2My+OUhUFSZufTAfMNO4wvbgLb1vRHoGAT06s6bIF6QEtNeGTucChkD3ZInpuOEjn+9YE/k3pv5YMg6kJiIhWZpWWwoyr0AFQiZoxkaANE4btyny2Uf9GRHkd6WrdMLFpWYcm7lO4DDEk+IjI9M62Ufi94W1vEBvkctqIhfJkmIfJoEftRRsKNwYd/MlCvlVDrdF05d4M/VD+TpD1MgIjQCLkmw5xmGY9MbxrAODN44pzE/kG0ekwskM1GD9xjgQkCL97ezrvreNgGdf5u1pd2a7S5IW8TXmGAjQZlNcwkrht1J9R/IH+Y2+W68gV0ClfHJ8jKYOZju9ELSJ3dl4N2MJCgdUXUlKDhVZwphVY+sHmOX/7ENnPeo9k0aAcZHRqYlf+bDJrQndHg29Qg0t2b5i721nuFrb9KJ0ZfzXhYmALdr0Rvb/hNasDeX25bsH/4VSMMzkZqkr74M2bj7MfxZr74bKEmoKRSaQOrbjU5t7KPr2ycfasa0Kgz3jaruqsttqO7VOtRj4jGCL8THJw/4U67Ul4p+S03mky+gs9shKE6ylmR/h4S8ZGfshX3iav9GMX3wMAAD//+nPUJRnBgAA
data:
  release.json: '{"name":"shop","namespace":"demo","storageNamespace":"flux-system","driver":"secret","recordUID":"1234","recordResourceVersion":"56","uninstallBegan":"2026-01-01T13:00:00Z","uninstallEnded":"2026-01-01T14:00:00Z","traced":["78"]}'
  version: "1"
kind: ConfigMap
metadata:
  labels:
    helm-tidy/inventory: flux-system
  name: inventory-694a8b25d8d81dc705a8fc3a
