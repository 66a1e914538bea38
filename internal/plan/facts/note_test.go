package facts

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNotesKeepTheirStoredForm(t *testing.T) {
	for text, note := range map[string]Note{
		"9f":                           {UID: "9f"},
		"9f/orphaned":                  {UID: "9f", Kind: Orphaned},
		"9f/detached":                  {UID: "9f", Kind: Detached},
		"9f/key-to-data":               {UID: "9f", Kind: KeyToData},
		"9f/held-by/0a1b":              {UID: "9f", Kind: HeldBy, Value: "0a1b"},
		"9f/collateral-owner-in/demo":  {UID: "9f", Kind: CollateralOwnerIn, Value: "demo"},
		"9f/collateral-owner-in/":      {UID: "9f", Kind: CollateralOwnerIn},
		"placeholder/Widget/demo/a":    {UID: "placeholder/Widget/demo/a"},
		"9f/a-kind-of-a-later-version": {UID: "9f/a-kind-of-a-later-version"},
	} {
		assert.Equal(t, note, ParseNote(text))
		assert.Equal(t, text, note.String())
	}
}
