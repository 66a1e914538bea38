// Package ui prints reports and progress, for a person or for a program.
package ui

import (
	"encoding/json"
	"errors"
	"io"

	"sigs.k8s.io/yaml"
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

// Encode writes a document as JSON or YAML.
func Encode[T any](out io.Writer, format Format, document *T) error {
	if format == YAML {
		text, err := yaml.Marshal(document)
		if err == nil {
			_, err = out.Write(text)
		}
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}
