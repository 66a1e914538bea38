package cluster

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
)

// explain names which of the usual causes made the first contact fail.
func explain(err error, config *rest.Config) error {
	cause := err
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		cause = wrapped.Err
	}
	_, network := errors.AsType[net.Error](cause)
	switch {
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the cluster at %s rejected the credentials (Unauthorized): the token or certificate has expired or is for another cluster; log in again", config.Host)
	case untrusted(err):
		return fmt.Errorf("the cluster at %s has a certificate that the kubeconfig does not trust: %w; check --kube-context", config.Host, cause)
	case strings.Contains(err.Error(), "getting credentials"):
		return fmt.Errorf("the kubeconfig's credential plugin failed for %s: %w; log in again", config.Host, cause)
	case network:
		return fmt.Errorf("the cluster at %s is unreachable: %w; check the network and --kube-context", config.Host, cause)
	}
	return fmt.Errorf("cannot use the cluster at %s: %w", config.Host, err)
}

func untrusted(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}

// Forbidden reports whether RBAC refused the request. Admission refuses with the same status
// code, but may think better of it.
func Forbidden(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), " cannot ")
}

// absent reports whether the server says that the object is not there. A 404 for its whole type does not.
func absent(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) &&
		status.ErrStatus.Details != nil && status.ErrStatus.Details.Name != ""
}

// Refused reports whether the server answered no, so that the request is known to have had no effect.
func Refused(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && (status.ErrStatus.Code < http.StatusInternalServerError || strings.Contains(err.Error(), "failed calling webhook"))
}
