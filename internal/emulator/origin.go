package emulator

// Origin returns the fingerprint of the fabric as it was loaded, before any change.
func (e *Emulator) Origin() string { return e.current.Load().origin }
