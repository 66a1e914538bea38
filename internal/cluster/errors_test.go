package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

func answer(code int32, message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Message: message}}
}

func unanswered(cause error) error {
	return &url.Error{Op: "Get", URL: "https://127.0.0.1:6443/api", Err: cause}
}

func TestOnlyTheAuthorizersDenialCountsAsForbidden(t *testing.T) {
	const denial = `User "ci" cannot delete resource "jobs" in API group "batch"`
	forbidden := func(name, why string) error {
		return apierrors.NewForbidden(schema.GroupResource{Group: "batch", Resource: "jobs"}, name, errors.New(why))
	}
	for name, c := range map[string]struct {
		err  error
		want bool
	}{
		"RBAC, for an object":      {forbidden("migrate", denial), true},
		"RBAC, for a list":         {forbidden("", denial), true},
		"RBAC, for a path":         {answer(http.StatusForbidden, `forbidden: User "ci" cannot get path "/version"`), true},
		"RBAC, with quoted quotes": {forbidden(`a"b`, `User "c\"i" cannot delete resource "jobs"`), true},
		"RBAC, wrapped":            {fmt.Errorf("listing: %w", forbidden("", denial)), true},

		"a webhook that says cannot":  {answer(http.StatusForbidden, `admission webhook "freeze" denied the request: you cannot delete this`), false},
		"a webhook that quotes RBAC":  {answer(http.StatusForbidden, `admission webhook "freeze" denied the request: `+forbidden("migrate", denial).Error()), false},
		"a policy that quotes RBAC":   {forbidden("migrate", "ValidatingAdmissionPolicy 'freeze' with binding 'freeze' denied request: "+denial), false},
		"a quota":                     {forbidden("migrate", "exceeded quota: no-jobs"), false},
		"RBAC's words in a 500":       {answer(http.StatusInternalServerError, forbidden("migrate", denial).Error()), false},
		"RBAC's words with no status": {errors.New(forbidden("migrate", denial).Error()), false},
		"no error":                    {nil, false},
	} {
		assert.Equal(t, c.want, Forbidden(c.err), name)
	}
}

func TestAnOutageIsToldFromAnAnswerAndFromOneKindsFault(t *testing.T) {
	widget := kube.Kind{Group: "example.com", Kind: "Widget"}
	for name, c := range map[string]struct {
		err                     error
		unreachable, forWidgets bool
	}{
		"a refused connection": {unanswered(&net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}), true, true},
		"a closed connection":  {unanswered(io.EOF), true, true},
		"a reply cut short":    {fmt.Errorf("reading the body: %w", io.ErrUnexpectedEOF), true, true},
		"a lost HTTP/2 link":   {unanswered(errors.New("http2: client connection lost")), true, true},
		"a reset stream":       {unanswered(errors.New("stream error: stream ID 7; INTERNAL_ERROR; received from peer")), true, true},

		// A custom kind's aggregated API or conversion webhook may be all that is down.
		"502": {answer(http.StatusBadGateway, ""), true, false},
		"503": {answer(http.StatusServiceUnavailable, ""), true, false},
		"504": {answer(http.StatusGatewayTimeout, ""), true, false},

		"500":                     {err: answer(http.StatusInternalServerError, "failed calling webhook: connection refused")},
		"429":                     {err: answer(http.StatusTooManyRequests, "")},
		"Ctrl-C during a dial":    {err: unanswered(&net.OpError{Op: "dial", Err: context.Canceled})},
		"the run's own deadline":  {err: unanswered(context.DeadlineExceeded)},
		"the end of a local file": {err: io.EOF},
		"no error":                {},
	} {
		assert.Equal(t, c.unreachable, Unreachable(c.err), name)
		assert.Equal(t, c.unreachable, Outage(kube.Pod, c.err), name)
		assert.Equal(t, c.forWidgets, Outage(widget, c.err), name)
	}
}

func TestEveryLimitOnAnObjectsSizeCountsAsTooLarge(t *testing.T) {
	invalid := func(fault *field.Error) error {
		return apierrors.NewInvalid(schema.GroupKind{Kind: "Secret"}, "record", field.ErrorList{fault})
	}
	for name, c := range map[string]struct {
		err  error
		want bool
	}{
		"the API server's": {apierrors.NewRequestEntityTooLargeError("limit is 3145728"), true},
		"a Secret's":       {invalid(field.TooLong(field.NewPath("data"), "", 1<<20)), true},
		"etcd's":           {answer(http.StatusInternalServerError, "etcdserver: request is too large"), true},
		"another fault":    {invalid(field.Required(field.NewPath("data"), "")), false},
		"no error":         {nil, false},
	} {
		assert.Equal(t, c.want, TooLarge(c.err), name)
	}
}

func TestARefusalHadNoEffectAndADenialIsAlsoMeant(t *testing.T) {
	for name, c := range map[string]struct {
		err             error
		refused, denied bool
	}{
		"403":            {answer(http.StatusForbidden, ""), true, true},
		"a dead webhook": {answer(http.StatusInternalServerError, `failed calling webhook "freeze"`), true, true},
		"429":            {answer(http.StatusTooManyRequests, ""), true, false},
		"401":            {answer(http.StatusUnauthorized, ""), true, false},
		"500":            {err: answer(http.StatusInternalServerError, "etcdserver: leader changed")},
		"a lost reply":   {err: unanswered(io.EOF)},
	} {
		assert.Equal(t, c.refused, Refused(c.err), name)
		assert.Equal(t, c.denied, Denied(c.err), name)
	}
}
