package config

// SecretsLeftOut returns the edits that give wanted each secret of from that it neither has, nor has lost by one of the stated edits.
func SecretsLeftOut(from, wanted Config, stated []Edit) (edits []Edit) {
	isStated := map[entryName]bool{}
	for _, edit := range stated {
		if edit.Decl.Secret {
			isStated[entryName{edit.Decl, edit.Index}] = true
		}
	}
	for _, change := range Diff(wanted, from) {
		if change.Decl.Secret && change.Old == "" && !isStated[entryName{change.Decl, change.Index}] {
			edits = append(edits, change.Edit)
		}
	}
	return edits
}
