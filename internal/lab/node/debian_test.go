package node

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnotherSystemIsToldWhereToRunTheNode(t *testing.T) {
	const bookworm = "VERSION_ID=\"12\"\nID=debian\n"
	assert.NoError(t, checkHost("amd64", bookworm))
	for name, err := range map[string]error{
		"another processor": checkHost("arm64", bookworm),
		"another release":   checkHost("amd64", "VERSION_ID=\"13\"\nID=debian\n"),
		"Ubuntu":            checkHost("amd64", "VERSION_ID=\"24.04\"\nID=ubuntu\nID_LIKE=debian\n"),
		"macOS":             checkHost("amd64", ""),
	} {
		assert.ErrorContains(t, err, "container or virtual machine of Debian 12", name)
	}
}
