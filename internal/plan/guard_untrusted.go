package plan

// untrusted keeps what is outside the one namespace about which the record is believed. Whoever may write a
// Secret may forge a record, and the watcher's rights must not become theirs.
func untrusted(v view, o *Object, _ Proof) (Objection, bool) {
	home := v.options().ConfinedTo
	objection := Objection{Reason: ReasonUntrusted, Detail: "is outside " + home + ", whose records are not among --trusted-namespaces", marked: true}
	return objection, home != "" && o.Namespace != home && o.Ref != Ref{Kind: Namespace, Name: home}
}
