package engine

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// latency is what a request takes. Without it, synctest's clock would never move between a write and the next look.
const latency = time.Millisecond

var configMaps = schema.GroupResource{Resource: "configmaps"}

// fakeServer is an in-memory API server for ConfigMaps in one namespace, with no garbage collector. It is here to fail on
// cue. How a real server treats deletes is for the end-to-end tests.
type fakeServer struct {
	mu       sync.Mutex
	objects  map[string]*metav1.ObjectMeta
	requests []string // as "METHOD last-part-of-path"
	// writes has the accepted writes, such as "delete web". The fake record adds its own, to show their order.
	writes []string

	down     bool                              // refuses connections
	starting bool                              // is not ready, and denies all else
	refusals map[string]*apierrors.StatusError // the answer to a delete, by name
}

func (s *fakeServer) RoundTrip(request *http.Request) (*http.Response, error) {
	time.Sleep(latency)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request.Method+" "+path.Base(request.URL.Path))
	if s.down {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	}
	reply := httptest.NewRecorder()
	reply.Header().Set("Content-Type", "application/json")
	body := s.answer(request)
	if failure, failed := body.(*apierrors.StatusError); failed {
		status := failure.ErrStatus
		status.APIVersion, status.Kind = "v1", "Status"
		reply.WriteHeader(int(status.Code))
		body = status
	}
	err := json.NewEncoder(reply).Encode(body)
	return reply.Result(), err
}

func (s *fakeServer) answer(request *http.Request) any {
	name := path.Base(request.URL.Path)
	switch {
	case s.starting:
		return deniedByRBAC(name)
	case name == "version", name == "readyz":
		return struct{}{}
	case name == "api":
		return metav1.APIVersions{Versions: []string{"v1"}}
	case name == "apis":
		return metav1.APIGroupList{}
	case name == "v1":
		return metav1.APIResourceList{GroupVersion: "v1", APIResources: []metav1.APIResource{
			{Name: "configmaps", Kind: "ConfigMap", Namespaced: true, Verbs: []string{"list", "delete"}},
		}}
	case request.Method == http.MethodPost:
		return s.create(request)
	case name == "configmaps":
		list := metav1.PartialObjectMetadataList{TypeMeta: metadataType("PartialObjectMetadataList")}
		for _, object := range s.objects {
			list.Items = append(list.Items, metav1.PartialObjectMetadata{ObjectMeta: *object})
		}
		return list
	case s.objects[name] == nil:
		return apierrors.NewNotFound(configMaps, name)
	case request.Method == http.MethodDelete:
		return s.delete(name)
	}
	return metav1.PartialObjectMetadata{TypeMeta: metadataType("PartialObjectMetadata"), ObjectMeta: *s.objects[name]}
}

func metadataType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: kind}
}

func (s *fakeServer) create(request *http.Request) any {
	var object metav1.PartialObjectMetadata
	if err := json.NewDecoder(request.Body).Decode(&object); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	s.writes = append(s.writes, "create "+object.Name)
	object.ObjectMeta = *s.put(object.ObjectMeta)
	return object
}

func (s *fakeServer) delete(name string) any {
	if refusal := s.refusals[name]; refusal != nil {
		return refusal
	}
	s.writes = append(s.writes, "delete "+name)
	if object := s.objects[name]; len(object.Finalizers) > 0 {
		object.DeletionTimestamp, object.ResourceVersion = new(metav1.Now()), object.ResourceVersion+"0"
	} else {
		delete(s.objects, name)
	}
	return struct{}{}
}

// put stores an object under a new UID. Like the fields, it is for a test to use between steps.
func (s *fakeServer) put(object metav1.ObjectMeta) *metav1.ObjectMeta {
	object.Namespace, object.ResourceVersion, object.CreationTimestamp = shop.Namespace, "1", metav1.Now()
	object.UID = types.UID(object.Name + "@" + time.Now().Format(time.StampMicro))
	s.objects[object.Name] = &object
	return &object
}

// deletes returns the names in the accepted deletes, in order.
func (s *fakeServer) deletes() (names []string) {
	for _, write := range s.writes {
		if name, deleted := strings.CutPrefix(write, "delete "); deleted {
			names = append(names, name)
		}
	}
	return names
}

func (s *fakeServer) count(request string) int {
	return len(slices.DeleteFunc(slices.Clone(s.requests), func(other string) bool { return other != request }))
}

func deniedByRBAC(name string) *apierrors.StatusError {
	return apierrors.NewForbidden(configMaps, name, apierrors.NewBadRequest(`User "ci" cannot delete resource "configmaps"`))
}
