package faultproxy

import (
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"strings"
	"sync"
)

// Storm spoils requests at random. Each method and path draws from a sequence of its own, so that a seed gives the
// same faults in whatever order concurrent requests arrive.
type Storm struct {
	seed uint64

	mu       sync.Mutex
	routes   map[string]*route
	injected map[Fault]int
}

type route struct {
	random *rand.Rand
	fault  Fault
	left   int
}

const (
	readOdds  = 25
	writeOdds = 4
	pageOdds  = 6
	// A burst outlasts a client's retries, so that it has to cope with a failure and not only with a delay.
	burstOdds   = 8
	burstLength = 5
)

// NewStorm returns the storm for a seed.
func NewStorm(seed uint64) *Storm {
	return &Storm{seed: seed, routes: map[string]*route{}, injected: map[Fault]int{}}
}

// Rule is the storm's Rule. It also shortens the pages of lists in a namespace, so that there are some to expire.
func (s *Storm) Rule(r *Request) Fault {
	query := r.URL.Query()
	if query.Has("limit") && strings.Contains(r.URL.Path, "/namespaces/") {
		query.Set("limit", "2")
		r.URL.RawQuery = query.Encode()
	}
	if query.Has("watch") { // its reply has no end to wait for
		return None
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	route := s.route(r)
	switch {
	case route.left > 0:
		route.left--
	case query.Has("continue") && route.random.IntN(pageOdds) == 0:
		route.fault = Expire
	case r.Writes() && route.random.IntN(writeOdds) == 0, route.random.IntN(readOdds) == 0:
		faults := []Fault{Throttle, BareThrottle, Fail, FailLate, DropRequest, DropReply}
		route.fault = faults[route.random.IntN(len(faults))]
		if route.random.IntN(burstOdds) == 0 {
			route.left = burstLength - 1
		}
	default:
		return None
	}
	s.injected[route.fault]++
	return route.fault
}

func (s *Storm) route(r *Request) *route {
	key := r.Method + " " + withoutNamespace(r.URL.Path)
	if s.routes[key] == nil {
		hash := fnv.New64a()
		hash.Write([]byte(key))
		s.routes[key] = &route{random: rand.New(rand.NewPCG(s.seed, hash.Sum64()))}
	}
	return s.routes[key]
}

// withoutNamespace is needed because a test's namespace has another name in every run.
func withoutNamespace(path string) string {
	group, rest, _ := strings.Cut(path, "/namespaces/")
	_, resource, _ := strings.Cut(rest, "/")
	return group + "/" + resource
}

// Injected counts the faults so far.
func (s *Storm) Injected() map[Fault]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.injected)
}
