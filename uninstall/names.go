package uninstall

import "context"

// Releases returns the names of the releases that have a record in the target's namespace.
func Releases(ctx context.Context, target Target) ([]string, error) {
	c, err := connect(ctx, target)
	if err != nil {
		return nil, err
	}
	listed, err := c.store.List(ctx, c.Namespace)
	names := make([]string, len(listed))
	for i, release := range listed {
		names[i] = release.Name
	}
	return names, err
}
