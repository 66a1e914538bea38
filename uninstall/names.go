package uninstall

import "context"

// Releases returns the names of the releases that have a record in the target's namespace.
func Releases(ctx context.Context, target Target) ([]string, error) {
	c, err := connect(ctx, target)
	if err != nil {
		return nil, err
	}
	return c.store.Names(ctx)
}
