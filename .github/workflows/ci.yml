name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/helm-tidy
          key: lab-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('internal/lab/pins.go') }}
      - run: bash .ci/run

  node:
    runs-on: ubuntu-24.04
    # The guest is made of Debian 12's packages.
    container: golang:1.26-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Let git read a checkout that the runner's user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: scripts/test-node
