package cluster

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// What a conditional write can find in place of the object that was read.
var (
	ErrChanged = errors.New("the object has changed since it was read")
	ErrGone    = errors.New("the object is gone")
)

// Conditional turns the server's answer to a write with preconditions into one of those, where it means that.
func Conditional(err error) error {
	switch {
	case Absent(err):
		return ErrGone
	case apierrors.IsConflict(err):
		return fmt.Errorf("%w: %w", ErrChanged, err)
	}
	return err
}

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

// The authorizer's denial is the whole message. An admission denial starts with the name of its
// webhook or policy, and what follows is its author's to word.
var authorizerDenial = regexp.MustCompile(`^(\S+ ("(\\.|[^"\\])*" )?is )?forbidden: User "(\\.|[^"\\])*" cannot `)

// Forbidden reports whether RBAC refused the request. Admission refuses with the same status
// code, but may think better of it.
func Forbidden(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsForbidden(err) && authorizerDenial.MatchString(status.ErrStatus.Message)
}

// Unreachable reports whether the API server itself did not answer, as during its restart.
func Unreachable(err error) bool {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	if answered {
		return slices.Contains([]int32{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, status.ErrStatus.Code)
	}
	if Interrupted(err) {
		return false
	}
	_, network := errors.AsType[*net.OpError](err)
	failed, sent := errors.AsType[*url.Error](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsHTTP2ConnectionLost(err) || (sent && hungUp(failed))
}

// hungUp reports whether the other side ended a request without an answer. Over HTTP/2, a gateway that
// has lost the API server may reset that one stream, and keep the connection open.
func hungUp(failed *url.Error) bool {
	return utilnet.IsProbableEOF(failed) || strings.HasPrefix(failed.Err.Error(), "stream error: ")
}

// Outage is Unreachable for a request about one kind. If a custom kind answers with an error, the
// fault may be that of its conversion webhook or its aggregated API alone.
func Outage(kind kube.Kind, err error) bool {
	_, answered := errors.AsType[*apierrors.StatusError](err)
	return Unreachable(err) && (!answered || !kube.Custom(kind))
}

// Absent reports whether the server says that the object is not there. A 404 for its whole type does not.
func Absent(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) &&
		status.ErrStatus.Details != nil && status.ErrStatus.Details.Name != ""
}

// Refused reports whether the server answered no, so that the request is known to have had no effect.
func Refused(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && (status.ErrStatus.Code < http.StatusInternalServerError || strings.Contains(err.Error(), "failed calling webhook"))
}

// Denied reports whether RBAC or admission has said no to a write, as against failed to answer.
func Denied(err error) bool {
	return Refused(err) && !apierrors.IsTooManyRequests(err) && !apierrors.IsUnauthorized(err)
}

// TooLarge reports whether a write failed because the object would pass the limit of its kind, or of etcd.
func TooLarge(err error) bool {
	return apierrors.IsRequestEntityTooLargeError(err) || apierrors.HasStatusCause(err, metav1.CauseTypeTooLong) ||
		(err != nil && strings.Contains(err.Error(), "request is too large"))
}

// NamespaceGone reports whether a create failed because its namespace is being deleted, or has been.
func NamespaceGone(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}
