package report

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"isrsh/internal/ib/mad"
)

//go:embed report.html
var pageSource string

var page = template.Must(template.New("report").Parse(pageSource))

// listedNode is a node as a vendor would look it up.
type listedNode struct {
	Name     string
	GUID     mad.GUID
	DeviceID uint16
}

// pageData is a report with what its template calls.
type pageData struct {
	*Report
	Size, Verdict  string
	Groups, Waived []group
}

// Nodes describes the nodes of a finding. One that has left the fabric has only its GUID.
func (p pageData) Nodes(f Finding) (nodes []listedNode) {
	for _, guid := range f.Nodes {
		listed := listedNode{GUID: guid}
		if node, present := p.view.Graph.Find(guid); present {
			listed.Name, listed.DeviceID = strings.TrimSuffix(p.view.Name(node), " "+guid.String()), p.view.Graph.Nodes[node].DeviceID
		}
		nodes = append(nodes, listed)
	}
	return nodes
}

// WriteHTML writes every finding as one page that needs no other file and runs no script.
func (r *Report) WriteHTML(w io.Writer) error {
	return page.Execute(w, pageData{Report: r, Size: r.Size(), Verdict: r.Verdict(), Groups: grouped(r.Findings), Waived: grouped(r.Waived)})
}
