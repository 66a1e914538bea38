package kube

// Fact is the answer to a question about the cluster. A read that failed, or that RBAC forbids, gives Unknown, which no
// rule may take for No.
type Fact int

// The answers.
const (
	Unknown Fact = iota
	No
	Yes
)

// Known turns an answer that is certain into a Fact.
func Known(answer bool) Fact {
	if answer {
		return Yes
	}
	return No
}

// Or is Yes if either is, and No only if both are.
func (f Fact) Or(other Fact) Fact {
	if f == No || other == Yes {
		return other
	}
	return f
}
