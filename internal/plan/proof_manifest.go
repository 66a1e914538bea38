package plan

// manifest proves an object that a stored revision lists. An older revision's must still name the
// release, because its name has been free since. The otherRelease guard covers the latest one's.
func manifest(p *planner, o *Object) (Reason, bool) {
	listing, listed := p.Release.Manifest[o.Ref]
	return ReasonManifest, listed && (listing.Latest || p.Release.named(o))
}
