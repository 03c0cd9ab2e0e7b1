package event

import (
	"slices"
	"strings"
)

// IsNoise tells the kinds that a guest, a stranger or a host can cause at will. None of them raises or ends an
// alarm. Wherever room is short they give way, so that they never push out a fault or a change.
func (k Kind) IsNoise() bool {
	switch k.ID {
	case Login.ID, LoginFailed.ID, MKeyViolation.ID, PKeyViolation.ID, QKeyViolation.ID, SAKeyViolation.ID, JoinRefused.ID,
		LinkIntegrityTrap.ID, BufferOverrunTrap.ID, FlowControlTrap.ID, NoiseSkipped.ID:
		return true
	default:
		return false
	}
}

// maxNoiseText is the most bytes of a text that noise may bring into a log.
const maxNoiseText = 400

// ClipNoise shortens a text from the middle, since who did it and what came of it stand at the ends.
func ClipNoise(text string) string {
	const dots = "..."
	if len(text) <= maxNoiseText {
		return strings.Clone(text) // it may be a part of a long one
	}
	const half = (maxNoiseText - len(dots)) / 2
	return strings.ToValidUTF8(text[:half]+dots+text[len(text)-half:], "")
}

// kept is how many entries Recent holds at least, of noise and of the others each.
const kept = 10_000

// Recent holds the latest entries of a log in their order. Noise pushes out only noise.
type Recent[T any] struct {
	entries []T
	noisy   []bool
	noise   int
}

// Restore appends a stored entry, and drops none.
func (r *Recent[T]) Restore(entry T, noisy bool) {
	r.entries, r.noisy = append(r.entries, entry), append(r.noisy, noisy)
	if noisy {
		r.noise++
	}
}

// Add appends an entry, and now and then drops the oldest of its sort.
func (r *Recent[T]) Add(entry T, noisy bool) {
	held := r.noise
	if !noisy {
		held = len(r.entries) - r.noise
	}
	if held >= 2*kept {
		r.drop(held-kept, noisy)
	}
	r.Restore(entry, noisy)
}

// drop makes new slices, since readers may hold the old.
func (r *Recent[T]) drop(count int, noisy bool) {
	old := *r
	*r = Recent[T]{entries: make([]T, 0, len(old.entries))}
	for i, entry := range old.entries {
		if count > 0 && old.noisy[i] == noisy {
			count--
		} else {
			r.Restore(entry, old.noisy[i])
		}
	}
}

// All returns the entries, oldest first. Later changes leave the result alone, and the caller must not change it.
func (r *Recent[T]) All() []T { return slices.Clip(r.entries) }
