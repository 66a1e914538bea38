package postrender_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/stretchr/testify/require"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/postrender"
)

// object is as decoded from JSON.
type object = map[string]any

// asHelmParses uses the reader and the parser that Helm's Kubernetes client does, which share no code with the
// package under test.
func asHelmParses(stream string) ([]object, error) {
	var objects []object
	reader := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(stream)))
	for {
		doc, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		var o object
		if err := yaml.Unmarshal(doc, &o); err != nil {
			return nil, err
		}
		if o != nil {
			objects = append(objects, o)
		}
	}
}

func parse(t require.TestingT, stream string) []object {
	objects, err := asHelmParses(stream)
	require.NoError(t, err, stream)
	return objects
}

func render(t require.TestingT, r postrender.Renderer, in string) string {
	out, err := r.Run(bytes.NewBufferString(in))
	require.NoError(t, err, in)
	return out.String()
}

// at is the mapping at a dotted path, or nil.
func at(o object, path string) object {
	for step := range strings.SplitSeq(path, ".") {
		if step != "" {
			o, _ = o[step].(object)
		}
	}
	return o
}

// put sets a field, making the mappings that lead to it.
func put(o object, path, key string, value any) {
	for step := range strings.SplitSeq(strings.TrimPrefix(path, "."), ".") {
		if at(o, step) == nil {
			o[step] = object{}
		}
		o = at(o, step)
	}
	o[key] = value
}

// withItems replaces each list by its items.
func withItems(objects []object) []object {
	var flat []object
	for _, o := range objects {
		items, isList := o["items"].([]any)
		if !isList {
			flat = append(flat, o)
		}
		for _, item := range items {
			flat = append(flat, item.(object))
		}
	}
	return flat
}

// editAsTheManualSays makes the edits for a named release on decoded objects.
func editAsTheManualSays(objects []object, name string) {
	for _, o := range withItems(objects) {
		hook := at(o, "metadata.annotations")["helm.sh/hook"] != nil
		var labelled []string
		var jobSpec string
		switch o["kind"] {
		case "Deployment":
			labelled = []string{"", "spec.template"}
		case "CronJob":
			labelled, jobSpec = []string{"", "spec.jobTemplate", "spec.jobTemplate.spec.template"}, "spec.jobTemplate.spec"
		case "Job":
			labelled = []string{""}
			if hook {
				labelled, jobSpec = append(labelled, "spec.template"), "spec"
			}
		default:
			if hook || o["kind"] == "Pod" {
				labelled = []string{""}
			}
		}
		for _, path := range labelled {
			put(o, path+".metadata.labels", "helm-tidy/release", name)
		}
		if jobSpec != "" && at(o, jobSpec)["ttlSecondsAfterFinished"] == nil {
			put(o, jobSpec, "ttlSecondsAfterFinished", 86400.0)
		}
	}
}
