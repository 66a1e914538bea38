package cluster

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

const (
	// The server counts what is left for every page, so pages of one size make a long list quadratic.
	firstPage   = 500
	largestPage = 4000
	listRestart = 3
)

// Depth is how much of an object to read.
type Depth bool

// The depths.
const (
	Metadata Depth = false
	Whole    Depth = true
)

// Pages collects a paged list, and starts again if the server's snapshot expires on the way.
// With no limit in the options, the pages grow.
// client-go's pager would ask for everything at once then, and holds the raw pages until the end.
func Pages[T any](ctx context.Context, options metav1.ListOptions,
	page func(context.Context, metav1.ListOptions) (items []T, next string, err error),
) ([]T, error) {
	growing := options.Limit == 0
	if growing {
		options.Limit = firstPage
	}
	var all []T
	for restarts := 0; ; {
		bounded, cancel := context.WithTimeout(ctx, RequestTimeout)
		items, next, err := page(bounded, options)
		cancel()
		switch {
		case (apierrors.IsResourceExpired(err) || apierrors.IsGone(err)) && restarts < listRestart:
			all, options.Continue = nil, ""
			restarts++
		case err != nil:
			return nil, err
		case next == "":
			return append(all, items...), nil
		default:
			all, options.Continue = append(all, items...), next
			options.ResourceVersion, options.ResourceVersionMatch = "", "" // the token has the snapshot
			if growing {
				options.Limit = min(2*options.Limit, largestPage)
			}
		}
	}
}

// anyVersion tries the kind's other versions when one fails: with its conversion webhook dead, a
// CRD still serves the version that it stores.
func anyVersion[T any](c *Client, kind kube.Kind, read func(schema.GroupVersionResource) (T, error)) (T, error) {
	r, err := c.resource(kind)
	if err != nil {
		var none T
		return none, err
	}
	tried := r.version()
	result, first := read(tried)
	if first == nil || Absent(first) || apierrors.IsForbidden(first) || Interrupted(first) {
		return result, first
	}
	for i, version := range r.versions {
		if version == tried {
			continue
		}
		if result, err := read(version); err == nil {
			r.working.Store(int32(i))
			return result, nil
		}
	}
	return result, first
}

// Listing is a request for the objects in a scope.
type Listing struct {
	kube.Scope
	Selector string // of labels
	Depth    Depth
	// Release, if set, narrows a listing of Helm's records to those of one release. A round asks for several at once.
	Release string
	// Name, if set, narrows it to the objects of that name.
	Name string

	discovery bool // it stands for Discover
}

// Listed is the answer to a Listing. Other runs may hold the same objects, so nobody may change one.
type Listed struct {
	Objects []*kube.Object
	Err     error
}

// List is ListEach for one listing.
func (c *Client) List(ctx context.Context, listing Listing) ([]*kube.Object, error) {
	answer := c.ListEach(ctx, []Listing{listing})[0]
	return answer.Objects, answer.Err
}

// ListEach sends the listings at once or, if the context has joined Rounds, with the next round.
func (c *Client) ListEach(ctx context.Context, listings []Listing) []Listed {
	if m := memberOf(ctx); m != nil && len(listings) > 0 {
		return m.ask(ctx, c, listings)
	}
	return Each(c, listings, func(listing Listing) Listed { return c.listFor(ctx, listing, listing.Release) })
}

// listFor sends one listing, narrowed to the records of these releases if it is for any.
func (c *Client) listFor(ctx context.Context, listing Listing, releases ...string) Listed {
	switch {
	case listing.discovery:
		return Listed{Err: c.discover(ctx)}
	case listing.Release != "" && len(releases) == 1:
		listing.Selector = "name=" + releases[0] + "," + listing.Selector
	case listing.Release != "":
		listing.Selector = "name in (" + strings.Join(releases, ",") + ")," + listing.Selector
	}
	objects, err := c.list(ctx, listing)
	return Listed{objects, err}
}

func (c *Client) list(ctx context.Context, listing Listing) ([]*kube.Object, error) {
	scope := listing.Scope
	return anyVersion(c, scope.Kind, func(version schema.GroupVersionResource) ([]*kube.Object, error) {
		page := func(ctx context.Context, options metav1.ListOptions) ([]*kube.Object, string, error) {
			list, err := c.metadata.Resource(version).Namespace(scope.Namespace).List(ctx, options)
			if err != nil {
				return nil, "", err
			}
			objects := make([]*kube.Object, len(list.Items))
			for i := range list.Items {
				objects[i] = FromMetadata(scope.Kind, version, &list.Items[i])
			}
			return objects, list.Continue, nil
		}
		options := metav1.ListOptions{LabelSelector: listing.Selector}
		if listing.Name != "" {
			options.FieldSelector = byName(listing.Name)
		}
		if listing.Depth == Whole {
			options.Limit = firstPage
			page = wholePage(c, version, scope.Namespace, func(u *unstructured.Unstructured) (*kube.Object, error) {
				return FromWhole(scope.Kind, version, u)
			})
		}
		return Pages(ctx, options, page)
	})
}

// Visit hands over the metadata of each object that matches the selector, and keeps none. If the listing has to
// start again, it visits some objects twice.
func (c *Client) Visit(ctx context.Context, scope kube.Scope, selector string, visit func(*kube.Object)) error {
	r, err := c.resource(scope.Kind)
	if err != nil {
		return err
	}
	options := metav1.ListOptions{LabelSelector: selector, Limit: firstPage}
	_, err = Pages(ctx, options, func(ctx context.Context, options metav1.ListOptions) ([]struct{}, string, error) {
		list, err := c.metadata.Resource(r.version()).Namespace(scope.Namespace).List(ctx, options)
		if err != nil {
			return nil, "", err
		}
		for i := range list.Items {
			visit(FromMetadata(scope.Kind, r.version(), &list.Items[i]))
		}
		return nil, list.Continue, nil
	})
	return err
}

// ListAs returns the objects in the scope, decoded into a type that has the fields of interest.
func ListAs[T any](ctx context.Context, c *Client, scope kube.Scope) ([]*T, error) {
	return anyVersion(c, scope.Kind, func(version schema.GroupVersionResource) ([]*T, error) {
		return Pages(ctx, metav1.ListOptions{Limit: firstPage}, wholePage(c, version, scope.Namespace, decode[T]))
	})
}

func wholePage[T any](c *Client, version schema.GroupVersionResource, namespace string,
	convert func(*unstructured.Unstructured) (T, error),
) func(context.Context, metav1.ListOptions) ([]T, string, error) {
	return func(ctx context.Context, options metav1.ListOptions) ([]T, string, error) {
		list, err := c.dynamic.Resource(version).Namespace(namespace).List(ctx, options)
		if err != nil {
			return nil, "", err
		}
		items := make([]T, len(list.Items))
		for i := range list.Items {
			if items[i], err = convert(&list.Items[i]); err != nil {
				return nil, "", err
			}
		}
		return items, list.GetContinue(), nil
	}
}

// Get returns the object, or nil if the server says that it is not there.
func (c *Client) Get(ctx context.Context, ref kube.Ref, depth Depth) (*kube.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	object, err := anyVersion(c, ref.Kind, func(version schema.GroupVersionResource) (*kube.Object, error) {
		if depth == Whole {
			u, err := c.dynamic.Resource(version).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
			if err != nil {
				return nil, err
			}
			return FromWhole(ref.Kind, version, u)
		}
		partial, err := c.metadata.Resource(version).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		return FromMetadata(ref.Kind, version, partial), nil
	})
	if Absent(err) {
		return nil, nil
	}
	return object, err
}

// Find is Get by a listing, in full. With no namespace, it returns one of that name from any.
func (c *Client) Find(ctx context.Context, ref kube.Ref) (*kube.Object, error) {
	found, err := anyVersion(c, ref.Kind, func(version schema.GroupVersionResource) ([]*kube.Object, error) {
		return Pages(ctx, metav1.ListOptions{FieldSelector: byName(ref.Name)}, wholePage(c, version, ref.Namespace,
			func(u *unstructured.Unstructured) (*kube.Object, error) { return FromWhole(ref.Kind, version, u) }))
	})
	if len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

func (c *Client) getWhole(ctx context.Context, ref kube.Ref) (*unstructured.Unstructured, error) {
	r, err := c.resource(ref.Kind)
	if err != nil {
		return nil, err
	}
	return c.dynamic.Resource(r.version()).Namespace(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
}

// GetAs returns one object, decoded into a type that has the fields of interest. The error is the server's if there is none.
func GetAs[T any](ctx context.Context, c *Client, ref kube.Ref) (*T, error) {
	u, err := c.getWhole(ctx, ref)
	if err != nil {
		return nil, err
	}
	return decode[T](u)
}

// CheckNamespace returns an error if the namespace does not exist. A user who may not ask gets none.
func (c *Client) CheckNamespace(ctx context.Context, name string) error {
	namespace, err := c.Get(ctx, kube.Ref{Kind: kube.Namespace, Name: name}, Metadata)
	switch {
	case Forbidden(err):
		return nil
	case err != nil:
		return fmt.Errorf("namespace %q: %w", name, err)
	case namespace == nil:
		return fmt.Errorf("namespace %q not found in the cluster at %s", name, c.host)
	}
	return nil
}
