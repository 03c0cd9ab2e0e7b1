package commands

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"isrsh/internal/config"
	"isrsh/internal/text/spelling"
	"isrsh/shell"
)

var digestArg = shell.Arg{Name: "DIGEST", Help: "Refuse unless candidate show still gives this digest, even in another login"}

// digestOf tells one set of changes to one revision from all others. It reveals no secret.
func digestOf(revision int, changes []config.Change) string {
	sum := sha256.New()
	fmt.Fprintln(sum, revision)
	for _, change := range changes {
		fmt.Fprintf(sum, "%q %q\n", change.Name(), change.Decl.Masked(change.Value))
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

func showCandidate(c call) (shell.Result, error) {
	if c.candidate == nil {
		return nil, errNoCandidate
	}
	current := c.Device.Config.Current()
	changes := config.Diff(current.Config, current.Config.With(c.candidate.edits...))
	digest := digestOf(current.Number, changes)
	return say(map[string]any{"revision": current.Number, "changes": len(changes), "digest": digest},
		"The candidate makes %s to revision %d; its digest is %s.", spelling.Count(len(changes), "change"), current.Number, digest), nil
}

// matchingDigest is the guard of a commit that may make only the changes that were previewed.
func (c call) matchingDigest() func(before, after config.Config) error {
	if !c.Has("DIGEST") {
		return nil
	}
	return func(before, _ config.Config) error {
		if digestOf(c.Device.Config.Current().Number, config.Diff(before, before.With(c.candidate.edits...))) != c.text("DIGEST") {
			return errors.New("the configuration or the fabric has changed since the preview, so look at a new one")
		}
		return nil
	}
}
