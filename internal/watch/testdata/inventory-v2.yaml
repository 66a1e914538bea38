binaryData:
  objects.json.gz: H4sIAAAAAAAA/7RUTYvkNhC951cMdUpA7XRPYAmGXJKFfJLATk4ZfChL1bZiWVKkUs9MBv/3INn9Md1mIIe9CalUr96rV/UKrv2bJEeoH19h0FZB/Qo/Bpc81IBe0zOTjdrZWA3fxko7EPBrCYMfUmQ3fqLoUpD0kfbaatbOwiTA4khQw5NWHXGs6BlHb6iSbgQBMqiYYQYiDzWHRNMkbtFbZNmf4X5x7TFz9ChzekVjrmcBG3UXkGkDAjqylM+/40g/OTfktAHtDCYgJDsTjoyBoYb77f2HzXa32e7+3N3X22293f4FAqgAXz3uyuPUrNYcWpQVJu5d0P9iVuNGtk/O0PtEWscgYESr9xT5SikB/S2h87sAH+gjGWI6XbjIb2+Mjvwz03hKGT3JWZGQDM2nA4U2n0AGQiZopkZAq63StivwmUf9GSXIdaUbd8JVUDNNzVon0Pt4RnxgZNon80D8PrBqr6Q3yOU0KxfJkGQXZoDvVCtYU7jT9u5LFO1X2dwG9VjszTT68juLqJARGgEGWzLlGb2f8SYBSkfvIraGTvNw0RPvtGUK6zN6wZFkONODGozrtAUBKdIf1rwsqZtsEdcFzFUWc3SB4u7Dne9ykXcgAKV0yfLJiirow4yfKx3ejHMzFWNwQDkUZ2QTkSGMuYTYOw+rej+5MBiHatGgEaBtZLRy1qt8bHIrwrAQpxeooSczVuycGTRXe5Oepaq0+7owFnBAky5g/0lo9F5TbleO3cSXmG2f0Z6CZia7qql0Liht1837W6H2rokMoaJQYAJJV9bd/2jdMellyafcsa+KBovG1WFXZbbVYVfwZI+B3yjYY3xI7fF+tvHeEPH3yapsuDIqm0UyRd64l6LY8E2cZwG7pfk+mTTqTVhW/mZILQVL2eLH/hlDKzvzuFAj4+hzwON6RDN98V8AAAD//xVhBz+SBgAA
data:
  release.json: '{"name":"shop","namespace":"demo","storageNamespace":"flux-system","driver":"secret","recordUID":"1234","recordResourceVersion":"56","revision":3,"protected":true,"deploymentSeen":true,"uninstallSeen":true,"awaitsPurge":true,"uninstallBegan":"2026-01-01T13:00:00Z","uninstallEnded":"2026-01-01T14:00:00Z","traced":["78"]}'
  version: "2"
metadata:
  labels:
    helm-tidy/inventory: flux-system
  name: inventory-694a8b25d8d81dc705a8fc3a
