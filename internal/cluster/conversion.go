package cluster

import (
	"context"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// ReadEachVersion reads one object of the kind under every version that is served, which makes the
// API server call the kind's conversion webhook. List would hide a failure by using another version.
func (c *Client) ReadEachVersion(ctx context.Context, kind kube.Kind) error {
	if _, served := c.Types()[kind]; !served {
		return nil
	}
	r, err := c.resource(kind)
	if err != nil {
		return err
	}
	for _, version := range r.versions {
		// No retries: a cache that cannot convert answers "try again" for ever.
		err := c.discovery.RESTClient().Get().AbsPath("/apis", version.Group, version.Version, version.Resource).
			Param("limit", "1").Timeout(RequestTimeout).MaxRetries(0).Do(ctx).Error()
		if err != nil {
			return err
		}
	}
	return nil
}

// ConversionFailed reports whether the API server blames a conversion webhook.
func ConversionFailed(err error) bool {
	return err != nil && strings.Contains(err.Error(), "conversion webhook for")
}
