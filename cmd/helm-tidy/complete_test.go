package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestHelmIsToldOfEveryCommand(t *testing.T) {
	text, err := os.ReadFile(filepath.Join("..", "..", "completion.yaml"))
	require.NoError(t, err)
	var file struct{ Commands []struct{ Name string } }
	require.NoError(t, yaml.Unmarshal(text, &file))
	var listed, commands []string
	for _, command := range file.Commands {
		listed = append(listed, command.Name)
	}
	for _, cmd := range newRootCommand().Commands() {
		commands = append(commands, cmd.Name())
	}
	assert.ElementsMatch(t, commands, listed)
}
