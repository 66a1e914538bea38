package manifest

import "fmt"

// The limits are far above any real chart: the API server takes no object over 3 MiB, and the deepest CRDs nest a
// few dozen levels.
const (
	MaxStreamSize   = 128 << 20
	MaxDocumentSize = 16 << 20
	MaxDocuments    = 500_000
	MaxDepth        = 500
	// MaxAliasSize bounds what aliases add to one document, and MaxStreamAliasSize to all of them.
	MaxAliasSize       = 4 << 20
	MaxStreamAliasSize = 64 << 20

	// nodeSize is what a node counts for beside its text, so that many empty nodes are not free.
	nodeSize = 32
)

var (
	errDepth     = fmt.Errorf("nesting is over the limit of %d levels", MaxDepth)
	errAliasSize = fmt.Errorf("aliases expand to over the limit of %d MiB for one document", MaxAliasSize>>20)

	errStreamAliasSize = fmt.Errorf("aliases expand to over the limit of %d MiB for the input", MaxStreamAliasSize>>20)
)

func checkSize(doc Document, streamSize int) error {
	switch {
	case len(doc.Text) > MaxDocumentSize:
		return doc.Fault(1, fmt.Errorf("the document is over the limit of %d MiB", MaxDocumentSize>>20))
	case streamSize > MaxStreamSize:
		return fmt.Errorf("the input is over the limit of %d MiB", MaxStreamSize>>20)
	case doc.Number > MaxDocuments:
		return fmt.Errorf("the input is over the limit of %d documents", MaxDocuments)
	}
	return nil
}
