package differential

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const releaseName = "shop"

type hookEvent string

const (
	preInstall   hookEvent = "pre-install"
	postInstall  hookEvent = "post-install"
	preUpgrade   hookEvent = "pre-upgrade"
	postUpgrade  hookEvent = "post-upgrade"
	preRollback  hookEvent = "pre-rollback"
	postRollback hookEvent = "post-rollback"
	preDelete    hookEvent = "pre-delete"
	postDelete   hookEvent = "post-delete"
	onTest       hookEvent = "test"
)

type deletePolicy string

const (
	beforeHookCreation deletePolicy = "before-hook-creation"
	hookSucceeded      deletePolicy = "hook-succeeded"
	hookFailed         deletePolicy = "hook-failed"
)

// role is how a chart makes an object.
type role string

const (
	inManifest   role = "manifest"
	asHook       role = "hook"
	inCRDsFolder role = "crds/"
)

// chartVersion tells the chart that is installed from the one that it is upgraded to.
type chartVersion int

const (
	firstVersion chartVersion = iota + 1
	secondVersion
)

// chartObject is one object of the chart.
type chartObject struct {
	ref
	role role
	// onlyIn is zero for an object that both versions of the chart have.
	onlyIn       chartVersion
	events       []hookEvent
	policies     []deletePolicy
	keep         bool
	inList       bool
	generateName bool
	finalizer    string
	workload
	// writes is a Secret that a Role names for writing.
	writes string
	// inSubchart puts an object of crds/ into a subchart's folder of that name, which Helm does not record.
	inSubchart bool
	// chain is what an operator creates for the object: it owns the first, which owns the second, and so on.
	chain []dependent
}

// dependent is an object that an operator creates with an owner reference.
type dependent struct {
	kind kind
	mark mark
}

// mark is what sets a dependent apart.
type mark string

const (
	unmarked            mark = ""
	markedKeep          mark = "keep policy"
	trackedByArgo       mark = "tracked by Argo CD"
	hasSecondOwner      mark = "a stranger owns it too"
	orphansDependents   mark = "orphan finalizer"
	deletedInForeground mark = "foregroundDeletion finalizer"
	neverFinalized      mark = "stuck finalizer"
)

func (o *chartObject) in(version chartVersion) bool { return o.onlyIn == 0 || o.onlyIn == version }

func (o *chartObject) isDeleteHook() bool {
	return slices.Contains(o.events, preDelete) || slices.Contains(o.events, postDelete)
}

// deletedByPolicy reports whether running the hook again removes the object that is there. Helm never deletes a CRD hook.
func (o *chartObject) deletedByPolicy() bool {
	return o.kind != crd &&
		(len(o.policies) == 0 || slices.Contains(o.policies, beforeHookCreation) || slices.Contains(o.policies, hookSucceeded))
}

// outlivesItsRun reports whether a hook's object is still there once the hook has succeeded.
func (o *chartObject) outlivesItsRun() bool { return !slices.Contains(o.policies, hookSucceeded) }

// named reports whether the chart's object would have that name in the cluster.
func (o *chartObject) named(live ref) bool {
	if o.generateName {
		return live.kind == o.kind && live.namespace == o.namespace && strings.HasPrefix(live.name, o.name)
	}
	return live == o.ref
}

func (o *chartObject) String() string {
	text := fmt.Sprintf("%-8s %s", o.role, o.ref)
	note := func(applies bool, remark string) {
		if applies {
			text += "; " + remark
		}
	}
	note(o.role == asHook, "on "+commaSeparated(o.events))
	note(len(o.policies) > 0, "delete policy "+commaSeparated(o.policies))
	note(o.onlyIn != 0, fmt.Sprintf("only in chart version %d", o.onlyIn))
	note(o.keep, "keep policy")
	note(o.inList, "inside a List")
	note(o.generateName, "generateName")
	note(o.image != "", "image "+o.image)
	note(o.variant != "", string(o.variant))
	note(o.writes != "", "may update "+o.writes)
	note(o.inSubchart, "in a subchart")
	note(len(o.uses) > 0, fmt.Sprint("uses ", o.uses))
	note(o.finalizer != "", "finalizer "+o.finalizer)
	for _, link := range o.chain {
		text += " -> " + string(link.kind)
		if link.mark != unmarked {
			text += " (" + string(link.mark) + ")"
		}
	}
	return text
}

type chart struct {
	name    string
	objects []*chartObject
	// labelled gives the templates' named objects the release's instance label, as most charts do.
	labelled bool
	// underFlux gives them the labels of a HelmRelease that is in another cluster.
	underFlux bool
}

// find returns the chart's object of that name, or nil.
func (c chart) find(live ref) *chartObject {
	for _, o := range c.objects {
		if o.named(live) {
			return o
		}
	}
	return nil
}

// write puts one version of the chart into a new folder.
func (c chart) write(dir string, h home, version chartVersion) error {
	files := map[string]string{"Chart.yaml": fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %d.0.0\n", c.name, version)}
	for i, o := range c.objects {
		folder := "templates"
		if o.role == inCRDsFolder {
			folder = "crds"
		}
		if o.inSubchart {
			folder = "charts/definitions/crds"
			files["charts/definitions/Chart.yaml"] = "apiVersion: v2\nname: definitions\nversion: 1.0.0\n"
			files["Chart.yaml"] += "dependencies: [{name: definitions, version: 1.0.0}]\n"
		}
		if o.in(version) {
			files[fmt.Sprintf("%s/%02d.yaml", folder, i)] = c.document(o, h)
		}
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (c chart) document(o *chartObject, h home) string {
	b := blueprint{ref: o.ref, generateName: o.generateName, workload: o.workload, writes: o.writes, labels: map[string]string{}, annotations: map[string]string{}}
	if b.namespace == string(h) {
		b.namespace = "" // as in most charts
	}
	if c.labelled && o.role != inCRDsFolder && !o.generateName {
		b.labels[instanceLabel] = releaseName
	}
	if c.underFlux && o.role != inCRDsFolder {
		b.labels[fluxNameLabel], b.labels[fluxNamespaceLabel] = releaseName, "hub"
	}
	if o.keep {
		b.annotations[keepAnnotation] = "keep"
	}
	if o.finalizer != "" {
		b.finalizers = []string{o.finalizer}
	}
	// Helm reads a hook's annotations from the document, so those of a List are not on the object that it creates.
	documentAnnotations := b.annotations
	if o.inList {
		documentAnnotations = map[string]string{}
	}
	if o.role == asHook {
		documentAnnotations[hookAnnotation] = commaSeparated(o.events)
	}
	if len(o.policies) > 0 {
		documentAnnotations[deletePolicyAnnotation] = commaSeparated(o.policies)
	}
	if !o.inList {
		return b.yaml(h)
	}
	return fmt.Sprintf("apiVersion: v1\nkind: List\nmetadata: {name: list-of-%s, annotations: %s}\nitems:\n- %s",
		o.name, inline(documentAnnotations), strings.ReplaceAll(b.yaml(h), "\n", "\n  "))
}

func commaSeparated[T ~string](values []T) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	return strings.Join(words, ",")
}

// orphansSome reports whether a link of the object's chain is deleted without its dependents.
func (o *chartObject) orphansSome() bool {
	return slices.ContainsFunc(o.chain, func(link dependent) bool { return link.mark == orphansDependents })
}
