// Package ui prints reports and progress, for a person or for a program.
package ui

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/internal/escape"
)

// Format is the value of --output.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
	YAML Format = "yaml"
)

func (f *Format) String() string { return string(*f) }

// Type names the flag's value in help.
func (*Format) Type() string { return "format" }

// Set takes "table" for text too, as Helm calls it that.
func (f *Format) Set(value string) error {
	switch format := Format(value); format {
	case Text, JSON, YAML:
		*f = format
	case "table":
		*f = Text
	default:
		return errors.New("it must be text, json or yaml")
	}
	return nil
}

// Encode writes a document as JSON or YAML, with every control character in its strings escaped.
func Encode[T any](out io.Writer, format Format, document *T) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	text := escape.Document(encoded.Bytes())
	if err == nil && format == YAML {
		text, err = toYAML(text)
	}
	if err == nil {
		_, err = out.Write(text)
	}
	return err
}

// toYAML sorts and quotes as kubectl does, and then puts the strings that need escapes in double quotes.
func toYAML(jsonText []byte) ([]byte, error) {
	text, err := kubeyaml.JSONToYAML(jsonText)
	if err != nil {
		return nil, err
	}
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	quoteForEscapes(&root)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err = errors.Join(encoder.Encode(&root), encoder.Close())
	return escape.Document(out.Bytes()), err
}

func quoteForEscapes(node *yaml.Node) {
	if escape.Needed(node.Value) {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteForEscapes(child)
	}
}
