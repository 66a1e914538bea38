package cluster

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// slowServer has two release records, and takes a second over each listing.
type slowServer struct {
	mu    sync.Mutex
	asked []string
	began []time.Time
}

func (s *slowServer) RoundTrip(request *http.Request) (*http.Response, error) {
	body, known := map[string]string{
		"/version": `{}`, "/apis": `{"groups":[]}`, "/api": `{"versions":["v1"]}`,
		"/api/v1": `{"groupVersion":"v1","resources":[{"name":"secrets","kind":"Secret","namespaced":true,"verbs":["list","delete"]}]}`,
	}[request.URL.Path]
	if !known {
		s.mu.Lock()
		s.asked, s.began = append(s.asked, request.URL.Query().Get("labelSelector")), append(s.began, time.Now())
		s.mu.Unlock()
		time.Sleep(time.Second)
		body = `{"apiVersion":"meta.k8s.io/v1","kind":"PartialObjectMetadataList","items":[
			{"metadata":{"name":"a.v1","labels":{"name":"a"}}},{"metadata":{"name":"b.v1","labels":{"name":"b"}}}]}`
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

// together runs each function as a member of the same Rounds, by synctest's clock. It returns the selectors that were
// sent, and when.
func together(t *testing.T, runs ...func(context.Context, *Client)) (asked []string, after []time.Duration) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server, start := &slowServer{}, time.Now()
		client, err := Connect(t.Context(), &rest.Config{Host: "http://127.0.0.1", Transport: server})
		require.NoError(t, err)
		var rounds Rounds
		var all sync.WaitGroup
		joined := make(chan struct{})
		for _, run := range runs {
			ctx, leave := rounds.Join(t.Context())
			all.Go(func() {
				defer leave()
				<-joined
				run(ctx, client)
			})
		}
		close(joined)
		all.Wait()
		asked = server.asked
		for _, began := range server.began {
			after = append(after, began.Sub(start))
		}
	})
	return asked, after
}

var secrets = Listing{Scope: kube.Scope{Kind: kube.Secret}, Selector: "owner=helm"}

func listsAfter(busy ...time.Duration) func(context.Context, *Client) {
	return func(ctx context.Context, client *Client) {
		for _, work := range busy {
			time.Sleep(work)
			_, _ = client.List(ctx, secrets)
		}
	}
}

func TestARoundIsSentOnceWhenTheLastRunHasAsked(t *testing.T) {
	_, after := together(t, listsAfter(0), listsAfter(10*time.Millisecond), listsAfter(90*time.Millisecond))
	assert.Equal(t, []time.Duration{90 * time.Millisecond}, after)
}

func TestARunNeverGetsAnAnswerThatIsOlderThanItsQuestion(t *testing.T) {
	_, after := together(t, listsAfter(0), listsAfter(2*roundDeadline))
	require.Len(t, after, 2)
	assert.GreaterOrEqual(t, after[1], 2*roundDeadline)
}

func TestAStragglerHoldsUpOnlyOneRound(t *testing.T) {
	_, after := together(t, listsAfter(0, 0), listsAfter(time.Minute))
	assert.Equal(t, []time.Duration{roundDeadline, roundDeadline + time.Second, time.Minute}, after)
}

func TestNoRoundWaitsForALongPause(t *testing.T) {
	_, after := together(t, listsAfter(time.Millisecond), func(ctx context.Context, _ *Client) { _ = Pause(ctx, time.Minute) })
	assert.Equal(t, []time.Duration{time.Millisecond}, after)
}

func TestRunsThatMeetShareTheNextRound(t *testing.T) {
	meetsAfter := func(busy time.Duration) func(context.Context, *Client) {
		return func(ctx context.Context, client *Client) {
			time.Sleep(busy)
			Meet(ctx)
			_, _ = client.List(ctx, secrets)
		}
	}
	_, after := together(t, meetsAfter(0), meetsAfter(3*roundDeadline))
	assert.Equal(t, []time.Duration{3 * roundDeadline}, after)
}

func TestTheRecordsOfSeveralReleasesComeInOneListing(t *testing.T) {
	own := func(release string) func(context.Context, *Client) {
		return func(ctx context.Context, client *Client) {
			listing := secrets
			listing.Release = release
			records, err := client.List(ctx, listing)
			if assert.NoError(t, err) && assert.Len(t, records, 1) {
				assert.Equal(t, release+".v1", records[0].Name)
			}
		}
	}
	asked, _ := together(t, own("a"), own("b"))
	assert.Equal(t, []string{"name in (a,b),owner=helm"}, asked)
}

func TestAReadersOwnClientsCannotWrite(t *testing.T) {
	server := &slowServer{}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodDelete, "http://127.0.0.1/api/v1/namespaces/demo/secrets/a", nil)
	require.NoError(t, err)
	_, err = readOnlyTransport{server}.RoundTrip(request) //nolint:bodyclose // there is no response
	require.ErrorContains(t, err, "DELETE")
	assert.Empty(t, server.asked)
}
