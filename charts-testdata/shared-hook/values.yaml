event: pre-install
role: hook-runner
