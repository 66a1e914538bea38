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

  image:
    needs: publish
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      packages: write
    env:
      # Set this variable of the repository to the image's name without a tag, such as REGISTRY/OWNER/helm-tidy.
      IMAGE: ${{ vars.IMAGE }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Log in
        # GitHub's own registry takes the workflow's token. For another, set the two secrets.
        run: |
          : "${IMAGE:?set the repository variable IMAGE}"
          printf '%s' "$PASSWORD" | docker login "${IMAGE%%/*}" --username "$USERNAME" --password-stdin
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
      - name: Build and push
        run: |
          docker buildx create --use
          docker buildx build --platform linux/amd64,linux/arm64 --tag "$IMAGE:${GITHUB_REF_NAME#v}" --push .
