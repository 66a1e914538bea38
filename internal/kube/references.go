package kube

import (
	"slices"
)

// References finds, among some objects, those that refer to a name. It files each under every name that it mentions, and
// leaves it to described.Points to say whether kind and namespace fit too.
type References map[string][]Described

// Add files the object.
func (r References) Add(d Described) {
	var names []string
	for _, pointer := range d.Pointers {
		names = append(names, pointer.Name)
	}
	for _, word := range d.Words {
		names = append(names, word.Digest)
	}
	for _, rule := range d.Rules {
		names = append(names, rule.ResourceNames...)
	}
	if d.Binding != nil {
		names = append(names, d.Binding.Role.Name)
	}
	if d.Account != "" {
		names = append(names, d.Account)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		r[name] = append(r[name], d)
	}
}

func ReferencesOf(objects []Described) References {
	r := References{}
	for _, d := range objects {
		r.Add(d)
	}
	return r
}

// To returns the objects that refer to the target, whose kind is served as this plural.group.
func (r References) To(target Ref, resource string) []Described {
	if len(r) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(r[target.Name], r[Digest(target.Name)]), func(d Described) bool {
		return d.Ref == target || d.Points(target, resource) == DoesNotPoint
	})
}
