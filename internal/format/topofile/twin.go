package topofile

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// A file that is saved from a twin says in comments what is not the real fabric's. The number is their version.
const (
	twinComment   = "# isrsh twin 1: "
	modelledLIDs  = "LIDs are modelled"
	lostCabling   = "its source lacked cabling: "
	lostFacts     = "its source was incomplete: "
	modelledSpeed = "speed-modelled"
)

// WriteTwin is Net.Write for a fabric of whose source something is known. That may be nil.
func WriteTwin(w io.Writer, g *topology.Graph, source *survey.Survey) error {
	if source == nil {
		return WriteNet(w, g, NetOptions{})
	}
	var comments strings.Builder
	if !hasLIDsOf(g, source) {
		fmt.Fprintln(&comments, twinComment+modelledLIDs)
	}
	for _, loss := range source.Losses {
		kind := lostFacts
		if loss.Cabling {
			kind = lostCabling
		}
		fmt.Fprintf(&comments, "%s%s%.300q\n", twinComment, kind, loss.Text)
	}
	if _, err := io.WriteString(w, comments.String()); err != nil {
		return err
	}
	return WriteNet(w, g, NetOptions{Suffix: func(e topology.End) string {
		if g.Port(e).Speed == mad.SDR && source.Unrated[survey.At(g, e)] {
			return " " + modelledSpeed
		}
		return ""
	}})
}

// hasLIDsOf reports whether every port that a source has too has the LID that it has there.
func hasLIDsOf(g *topology.Graph, source *survey.Survey) bool {
	if source.Graph == nil || source.ModelledLIDs {
		return false
	}
	for end, port := range g.EndPorts() {
		if there, found := survey.At(g, end).In(source.Graph); found && source.Graph.Port(there).LID != port.LID {
			return false
		}
	}
	return true
}

func (b *builder) parseTwinComment(line string) {
	const mostLosses = 20
	said, found := strings.CutPrefix(line, twinComment)
	if !found {
		return
	}
	b.survey.ModelledLIDs = b.survey.ModelledLIDs || said == modelledLIDs
	for _, kind := range []string{lostCabling, lostFacts} {
		if quoted, found := strings.CutPrefix(said, kind); found && len(b.survey.Losses) < mostLosses {
			text, err := strconv.Unquote(quoted)
			if err != nil || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
				text = strconv.Quote(quoted)
			}
			b.survey.Losses = append(b.survey.Losses, survey.Loss{Text: text, Cabling: kind == lostCabling})
		}
	}
}
