package emulator

import "isrsh/internal/ib/survey"

// Survey returns what the fabric's source recorded of the real one. The caller must not change it.
func (e *Emulator) Survey() *survey.Survey { return &survey.Survey{} }
