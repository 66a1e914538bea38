FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN GOARCH=$TARGETARCH scripts/build /out/helm-tidy

# The binary is static, writes no file, and trusts the cluster by the ServiceAccount's certificate.
FROM scratch
COPY --from=build /out/helm-tidy /helm-tidy
COPY LICENSE /LICENSE
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["/helm-tidy"]
