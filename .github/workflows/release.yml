name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - name: Check that the tag is the version in plugin.yaml
        run: |
          grep -Fx "version: ${GITHUB_REF_NAME#v}" plugin.yaml
      - run: scripts/package
        env:
          GOFLAGS: -trimpath
      - name: Publish the flat archives
        # A release's files share one folder, so the archives that are all named tidy-VERSION.tgz cannot go there.
        run: |
          cd dist
          sha256sum tidy-*.tgz >checksums.txt
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes tidy-*.tgz checksums.txt
        env:
          GH_TOKEN: ${{ github.token }}

  registry:
    needs: publish
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      packages: write
    env:
      # Set this variable of the repository to where the image and the chart go, such as HOST/OWNER.
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - name: Put the pinned Helm on PATH
        run: |
          helm=$(go run ./internal/lab/cmd/tool helm3)
          dirname "$helm" >>"$GITHUB_PATH"
      - name: Log in
        # GitHub's own registry takes the workflow's token. For another, set the two secrets.
        run: |
          : "${REGISTRY:?set the repository variable REGISTRY}"
          printf '%s' "$PASSWORD" | docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
      - name: Publish the image and the chart
        run: scripts/publish "$REGISTRY"
        env:
          GOFLAGS: -trimpath
