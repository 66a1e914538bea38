package image

import v1 "github.com/google/go-containerregistry/pkg/v1"

// Tidy returns the project's image. It needs no base, because the binary is static, writes no file, and trusts the
// cluster by the ServiceAccount's certificate.
func Tidy(architecture Architecture, binary, license string) (v1.Image, error) {
	config := v1.Config{
		Entrypoint: []string{"/helm-tidy"},
		User:       "65532:65532", // a number, so that the kubelet can verify runAsNonRoot
		Labels:     map[string]string{"org.opencontainers.image.title": "helm-tidy", "org.opencontainers.image.licenses": "Apache-2.0"},
	}
	return FromScratch(architecture, config, File{"helm-tidy", binary, 0o755}, File{"LICENSE", license, 0o644})
}
