package config

// Scope says whose a setting is.
type Scope int

// The scopes. Every setting must state one.
const (
	// Own settings are of this switch: its name, rank, addresses, accounts and peers.
	Own Scope = iota + 1
	// Fabric settings must be the same whichever manager is master.
	Fabric
)

// Taking returns c with the settings of one scope as other has them.
func (c Config) Taking(scope Scope, other Config) Config { return c.With(EditsTo(scope, c, other)...) }

// EditsTo returns the edits that make the settings of one scope as they are wanted.
func EditsTo(scope Scope, from, wanted Config) (edits []Edit) {
	for _, change := range Diff(from, wanted) {
		if change.Decl.Scope == scope {
			edits = append(edits, change.Edit)
		}
	}
	return edits
}

// SameIn reports whether two configurations agree on the settings of one scope.
func SameIn(scope Scope, a, b Config) bool {
	for _, d := range declared {
		if d.Scope == scope && !Same(a, b, d) {
			return false
		}
	}
	return true
}
