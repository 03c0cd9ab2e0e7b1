package topofile

import (
	"fmt"
	"path/filepath"
	"regexp"

	"isrsh/internal/format/ibdiagnet"
	"isrsh/internal/ib/survey"
	"isrsh/internal/text/textfile"
)

// flaws are those of one harm.
type flaws struct {
	count int
	first textfile.Note
}

// tell warns of a flaw. One cut makes many, so only the first few that do harm are shown.
func (b *builder) tell(harm ibdiagnet.Harm, line int, format string, args ...any) {
	const mostShown = 3
	if b.count(harm, line, format, args...) > mostShown && harm != ibdiagnet.Harmless {
		b.dropped++
		return
	}
	b.warn(line, format, args...)
}

// count enters a flaw, and returns how many there are of its harm.
func (b *builder) count(harm ibdiagnet.Harm, line int, format string, args ...any) int {
	f := &b.flaws[harm]
	if f.count++; f.count == 1 {
		f.first = textfile.Note{File: filepath.Base(b.file), Line: line, Text: fmt.Sprintf(format, args...)}
	}
	return f.count
}

// omit tells of something by which the twin may have fewer nodes or links than the cluster.
func (b *builder) omit(line int, format string, args ...any) {
	b.tell(ibdiagnet.LostCabling, line, format, args...)
}

// surveyFlaws sums up those of each harm in one sentence.
func (b *builder) surveyFlaws(s *survey.Survey) {
	for harm := ibdiagnet.LostCabling; harm > ibdiagnet.Harmless; harm-- {
		f := b.flaws[harm]
		text := f.first.Error()
		if f.count > 1 {
			text += fmt.Sprintf(" (further flaws: %d)", f.count-1)
		}
		switch {
		case f.count == 0:
		case harm == ibdiagnet.Unusable:
			s.Gaps = append(s.Gaps, text)
		default:
			s.Losses = append(s.Losses, survey.Loss{Text: text, Cabling: harm == ibdiagnet.LostCabling})
		}
	}
}

// dataLine matches what is left of a node's or a link's line in any format, but no prompt, mail header or log line.
var dataLine = regexp.MustCompile(`(?i)^\[\s*\d*$|^\[\s*-?\d+\s*\]\s*(["(\[]|$)|\]\s*"[^"]*"\s*\[|"[SHR]-\w{4}` + // ibnetdiscover
	`|^(ca|hca|sw|switch|rt|router)(:|\s+\d|\s+"|$)|^\w+\s+\d+\s+"` + // a node's heading, also misspelt
	`|^\{\s*(ca|sw|rt|$)|NodeGUID:|0x\w{16}\s+\d+x\s` + // subnet.lst, ibnetdiscover -p
	`|==\(|\)\s*==>|^\d+\s+\d+\[|^0x\w+(\s+["\d]|$)`) // iblinkinfo

func harmOfLine(line string) ibdiagnet.Harm {
	if dataLine.MatchString(line) {
		return ibdiagnet.LostCabling
	}
	return ibdiagnet.Harmless
}

// noteUndescribed tells of the nodes that cables lead to, and that have no lines of their own.
// Those whose type is known are made from what their links say.
func (b *builder) noteUndescribed() {
	var first *record
	missing := 0
	for _, r := range b.records {
		if r.described {
			continue
		}
		if missing++; first == nil {
			first = r
		}
	}
	if first == nil {
		return
	}
	others := ""
	if missing > 1 {
		others = fmt.Sprintf(", nor are %d more that links lead to", missing-1)
	}
	// This says more than the broken line at which a file ends, and so comes first.
	earlier := b.flaws[ibdiagnet.LostCabling].count
	b.flaws[ibdiagnet.LostCabling].count = 0
	b.omit(first.line, "node %.70q is described nowhere%s (is the file cut short?)", first.id, others)
	b.flaws[ibdiagnet.LostCabling].count += earlier
}

// noteUnlisted finds the switches without a line of their own, in a listing that has each link from both ends.
// Some programs write each link once, so unless the format rules that out, the file must show that it is not theirs.
func (b *builder) noteUnlisted(alwaysBothWays bool) {
	listed, bothWays := make(map[socketOf]bool, len(b.cables)), alwaysBothWays
	for _, c := range b.cables {
		listed[socketOf{c.from, c.fromPort}], bothWays = true, bothWays || listed[socketOf{c.to, c.toPort}]
	}
	for _, c := range b.cables {
		if bothWays && c.to.node.IsSwitch() && !listed[socketOf{c.to, c.toPort}] {
			b.count(ibdiagnet.LostCabling, c.line, "port %d of %.70q has no line of its own (is the file cut short?)", c.toPort, c.to.node.Description)
		}
	}
}

// noteSeveralDumps tells of dumps that were appended to one file and differ, since their union hides what one of them has lost.
func (b *builder) noteSeveralDumps(links int) {
	if len(b.cables) <= 2*links {
		return
	}
	told, repeated := map[socketOf]int{}, 0
	for _, c := range b.cables {
		if told[socketOf{c.from, c.fromPort}]++; told[socketOf{c.from, c.fromPort}] == 2 {
			repeated++
		}
	}
	for _, c := range b.cables {
		if 2*repeated > len(told) && told[socketOf{c.from, c.fromPort}] != told[socketOf{b.cables[0].from, b.cables[0].fromPort}] {
			b.tell(ibdiagnet.LostFacts, 0, "holds several dumps that differ, so a link that one of them lacks goes unseen")
			return
		}
	}
}
