package cluster

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestOnlyWhatIsSafeToRepeatIsRepeated(t *testing.T) {
	for name, c := range map[string]struct {
		method     string
		code       int
		retryAfter string
		sent       int
	}{
		"a delete, after a 500":            {http.MethodDelete, 500, "", 4},
		"a create, after a 429":            {http.MethodPost, 429, "", 4},
		"not a create, after a 500":        {http.MethodPost, 500, "", 1},
		"not a conflict":                   {http.MethodPut, 409, "", 1},
		"not what client-go will wait for": {http.MethodGet, 429, "1", 1},
	} {
		t.Run(name, func(t *testing.T) {
			var bodies []string
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if bodies = append(bodies, string(body)); c.retryAfter != "" {
					w.Header().Set("Retry-After", c.retryAfter)
				}
				w.WriteHeader(c.code)
			}))
			request, err := http.NewRequestWithContext(t.Context(), c.method, server.URL, strings.NewReader("preconditions"))
			require.NoError(t, err)
			response, err := (&patientTransport{next: server.Client().Transport, clock: &clock{}}).RoundTrip(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			server.Close()
			assert.Equal(t, c.code, response.StatusCode)
			assert.Equal(t, strings.Fields(strings.Repeat("preconditions ", c.sent)), bodies)
		})
	}
}

func TestTheClockFollowsTheServer(t *testing.T) {
	var c clock
	there := time.Now().Add(-24 * time.Hour)
	c.observe(&http.Response{Header: http.Header{"Date": {there.UTC().Format(http.TimeFormat)}}})
	assert.WithinDuration(t, there, c.now(), time.Hour)
}

func TestAnExpiredListStartsAgain(t *testing.T) {
	expire := true
	items, err := Pages(t.Context(), metav1.ListOptions{}, func(_ context.Context, options metav1.ListOptions) ([]string, string, error) {
		switch {
		case options.Continue == "":
			return []string{"first"}, "more", nil
		case expire:
			expire = false
			return nil, "", apierrors.NewResourceExpired("too old")
		}
		return []string{"second"}, "", nil
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"first", "second"}, items)
}

func TestA404ForAWholeTypeIsNoAbsence(t *testing.T) {
	widgets := schema.GroupResource{Group: "example.com", Resource: "widgets"}
	assert.True(t, Absent(apierrors.NewNotFound(widgets, "db")))
	assert.False(t, Absent(apierrors.NewGenericServerResponse(404, "get", widgets, "db", "404 page not found", 0, true)))
	assert.False(t, Absent(apierrors.NewGenericServerResponse(404, "", schema.GroupResource{}, "", "", 0, false)))
}
