package resilience

// IsNotable reports a load that has risen by more than a tenth.
func IsNotable(before, after int64) bool { return 10*after > 11*before }

// Harm is the worst that a failure does.
type Harm string

// The kinds of harm. A switch takes its OwnHosts with it, which no cabling between switches can help.
const (
	NoRoutes   Harm = "no-routes"
	OtherHosts Harm = "cuts-off-others"
	OwnHosts   Harm = "cuts-off-own-hosts"
	Load       Harm = "raises-load"
	Harmless   Harm = "harmless"
)

// Harm judges a failure against the most pairs on one link before it.
func (f Failure) Harm(loadNow int64) Harm {
	switch {
	case f.Unrouted:
		return NoRoutes
	case len(f.CutOff) > f.own:
		return OtherHosts
	case len(f.CutOff) > 0:
		return OwnHosts
	case IsNotable(loadNow, f.MaxLoad):
		return Load
	default:
		return Harmless
	}
}
