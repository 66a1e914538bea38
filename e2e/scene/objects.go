package scene

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// Object is a live object of any kind.
type Object = unstructured.Unstructured

// Create creates the objects in a YAML stream, each owned by all of the owners, and returns the last.
// $NAMESPACE and $GROUP stand for the scene's. The test's end removes those at cluster scope, but for CRDs and Namespaces.
func (s *Scene) Create(manifest string, owners ...*Object) *Object {
	s.t.Helper()
	var last *Object
	stream := yaml.NewYAMLToJSONDecoder(strings.NewReader(s.expand(manifest)))
	for {
		object := &Object{}
		err := stream.Decode(object)
		if errors.Is(err, io.EOF) {
			require.NotNil(s.t, last, "the manifest holds no object")
			return last
		}
		require.NoError(s.t, err)
		if len(object.Object) == 0 {
			continue
		}
		for _, owner := range owners {
			object.SetOwnerReferences(append(object.GetOwnerReferences(), metav1.OwnerReference{
				APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID(),
				BlockOwnerDeletion: new(true),
			}))
		}
		last = s.create(object)
	}
}

func (s *Scene) create(object *Object) *Object {
	s.t.Helper()
	r := s.resource(object.GetKind())
	r.Group, r.Version = object.GroupVersionKind().Group, object.GroupVersionKind().Version
	client := s.api.client(r, cmp.Or(object.GetNamespace(), s.Namespace))
	created, err := client.Create(s.t.Context(), object, metav1.CreateOptions{FieldManager: s.manager})
	require.NoError(s.t, err, "creating %s", Ref(object))

	switch {
	case r.Kind == "CustomResourceDefinition":
		kind, _, _ := unstructured.NestedString(created.Object, "spec", "names", "kind")
		s.resource(kind) // waits until it is served
	case !r.Namespaced && r.Kind != "Namespace":
		s.t.Cleanup(func() {
			if err := client.Delete(context.Background(), created.GetName(), metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
				assert.NoError(s.t, err, "removing %s", Ref(created))
			}
		})
	}
	return created
}

// DefineWidgets creates a CRD for the namespaced kind Widget, with the apiVersion $GROUP/v1 and any fields.
func (s *Scene) DefineWidgets() *Object {
	s.t.Helper()
	return s.Create(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.$GROUP}
spec:
  group: $GROUP
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`)
}

// Find returns the object, or nil if there is none.
func (s *Scene) Find(ref string) *Object {
	s.t.Helper()
	client, name := s.locate(ref)
	object, err := client.Get(s.t.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(s.t, err)
	return object
}

// Get returns the object, which must exist.
func (s *Scene) Get(ref string) *Object {
	s.t.Helper()
	object := s.Find(ref)
	require.NotNil(s.t, object, "there is no %s in %s", ref, s.Namespace)
	return object
}

// List returns the objects of a kind.
func (s *Scene) List(kind string) []*Object {
	s.t.Helper()
	list, err := s.api.client(s.resource(kind), s.Namespace).List(s.t.Context(), metav1.ListOptions{})
	require.NoError(s.t, err)
	objects := make([]*Object, len(list.Items))
	for i := range list.Items {
		objects[i] = &list.Items[i]
	}
	return objects
}

// Patch applies a merge patch, written in YAML, to the object or to a subresource of it.
func (s *Scene) Patch(ref, patch string, subresource ...string) *Object {
	s.t.Helper()
	// The marker keeps YAML's flow style from being taken for JSON.
	body, err := yaml.ToJSON([]byte("---\n" + s.expand(patch)))
	require.NoError(s.t, err)
	client, name := s.locate(ref)
	object, err := client.Patch(s.t.Context(), name, types.MergePatchType, body, metav1.PatchOptions{}, subresource...)
	require.NoError(s.t, err)
	return object
}

// Delete deletes the object with that propagation policy, and does not wait.
func (s *Scene) Delete(ref string, policy metav1.DeletionPropagation) {
	s.t.Helper()
	client, name := s.locate(ref)
	require.NoError(s.t, client.Delete(s.t.Context(), name, metav1.DeleteOptions{PropagationPolicy: &policy}))
}

// Clear deletes every object of a kind with Background propagation, and waits until there is none.
func (s *Scene) Clear(kind string) {
	s.t.Helper()
	client := s.api.client(s.resource(kind), s.Namespace)
	s.Until("every "+kind+" to go", func() bool {
		left := s.List(kind)
		for _, object := range left {
			err := client.Delete(s.t.Context(), object.GetName(), metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
			if !apierrors.IsNotFound(err) {
				require.NoError(s.t, err)
			}
		}
		return len(left) == 0
	})
}

// Ref returns the object's "Kind/name".
func Ref(object *Object) string { return object.GetKind() + "/" + object.GetName() }

func (s *Scene) expand(text string) string {
	return strings.NewReplacer("$NAMESPACE", s.Namespace, "$GROUP", s.Group).Replace(text)
}

func (s *Scene) locate(ref string) (client dynamic.ResourceInterface, name string) {
	s.t.Helper()
	kind, name, ok := strings.Cut(ref, "/")
	require.True(s.t, ok, "%q is not of the form Kind/name", ref)
	return s.api.client(s.resource(kind), s.Namespace), name
}

func (s *Scene) resource(kind string) lab.Resource {
	s.t.Helper()
	require.NotNil(s.t, s.api, "this scene has no cluster")
	r, ok := s.api.known(kind)
	s.Until("the kind "+kind+" to be served", func() bool {
		if !ok {
			_, err := s.api.discover()
			require.NoError(s.t, err)
			r, ok = s.api.known(kind)
		}
		return ok
	})
	return r
}
