package congestion

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/textfile"
)

// find resolves a name in a file. Beyond any NODE it takes IBDM's NODE/P2 for a port.
func find(names *naming.Directory, name string) (end topology.End, err error) {
	if node, port, found := naming.CutPort(name); found && !naming.IsPanel(name) {
		if end, err = find(names, node); err != nil || names.Graph.Nodes[end.Node].IsSwitch() {
			return end, err
		}
		return names.CheckPort(end.Node, int(port))
	}
	const longest = 200
	if name == "" || len(name) > longest {
		return end, fmt.Errorf("%.40q is no name", name)
	}
	return names.Resolve(name)
}

// endOfFlow finds a host's port, or with anyNode also a switch.
func (n *Network) endOfFlow(name string, anyNode bool) (Port, error) {
	end, err := find(n.names, name)
	switch {
	case err != nil:
		return Nobody, err
	case !anyNode && !n.names.Graph.Nodes[end.Node].IsHost():
		return Nobody, fmt.Errorf("%q is no host", name)
	case n.links[n.portAt(end)].peer == Nobody:
		return Nobody, fmt.Errorf("%s has no link", n.names.Port(end))
	}
	return n.portAt(end), nil
}

var (
	comment = regexp.MustCompile(`^((?:"[^"]*"|[^"])*?)\s#`)
	word    = regexp.MustCompile(`"[^"]*"|[^\s,;]+`)
	cell    = regexp.MustCompile(`"[^"]*"|[^\s,;][^\t,;]*`)
)

// split cuts a line at commas, semicolons, tabs and arrows, or if it has none at spaces. Quotes hold all of these.
func split(line string) []string {
	line = strings.ReplaceAll(line, "->", ",")
	parts := cell.FindAllString(line, -1)
	if len(parts) == 1 || strings.Contains(line, `"`) {
		parts = word.FindAllString(line, -1)
	}
	for i, part := range parts {
		parts[i] = strings.TrimSpace(strings.Trim(part, `"`))
	}
	return parts
}

// eachLine passes on each line that is more than a comment, and gathers the first few complaints.
func eachLine(file string, r io.Reader, take func(number int, line string) error) error {
	text, err := textfile.Read(file, r, textfile.ListLimit)
	if err != nil {
		return err
	}
	var complaints []error
	for number, line := range textfile.Lines(text) {
		if strings.Contains(line, "#") {
			if m := comment.FindStringSubmatch(line); m != nil {
				line = strings.TrimSpace(m[1])
			}
		}
		if strings.Trim(line, ",; \t") == "" || line[0] == '#' {
			continue
		}
		if err := take(number, line); err != nil {
			if complaints = append(complaints, textfile.Note{File: file, Line: number, Text: err.Error()}); len(complaints) == maxFaults {
				break
			}
		}
	}
	return errors.Join(complaints...)
}

// ReadSchedule reads lines of a source and a destination. A line "stage [NAME]" starts the next stage.
func (n *Network) ReadSchedule(file string, r io.Reader, anyNode bool) (p Pattern, err error) {
	name := ""
	var flows []Flow
	endStage := func() {
		if own := flows; len(own) > 0 {
			if name == "" {
				name = strconv.Itoa(len(p) + 1)
			}
			p, flows = append(p, Stage{"stage " + name, len(own), func(i int) Flow { return own[i] }}), nil
		}
	}
	err = eachLine(file, r, func(_ int, line string) error {
		parts := split(line)
		switch {
		case len(parts) > 0 && strings.EqualFold(parts[0], "stage"):
			endStage()
			name = strings.Join(parts[1:], " ")
			return nil
		case len(parts) != 2:
			return fmt.Errorf(`%.60q is neither "SOURCE DESTINATION" nor "stage [NAME]"; a name with spaces takes quotes`, line)
		case strings.EqualFold(parts[0], "source") && strings.EqualFold(parts[1], "destination"):
			return nil
		}
		from, err := n.endOfFlow(parts[0], anyNode)
		if err != nil {
			return err
		}
		to, err := n.endOfFlow(parts[1], anyNode)
		if err == nil && from == to {
			return fmt.Errorf("%s sends to itself", n.Name(from))
		}
		flows = append(flows, Flow{from, to})
		return err
	})
	if endStage(); err != nil {
		return nil, err
	}
	if p == nil {
		return nil, textfile.Note{File: file, Text: "holds no flow"}
	}
	return p, nil
}

// listed returns the node on a line of a list. OpenSM's lists have a LID or GUID before the name, and MPI's have slots after it.
func listed(line string) string {
	words := strings.Fields(line)
	if len(words) > 1 && (strings.HasPrefix(strings.ToLower(line), "0x") || strings.HasPrefix(strings.ToLower(words[1]), "slots=")) {
		return words[0]
	}
	return strings.TrimSpace(strings.Trim(strings.TrimRight(line, ",;"), `"`))
}

// placeholder is the LID by which OpenSM's ftree order marks a leaf port without a host.
const placeholder = "0xFFFF"

// ReadOrder reads a host on each line.
func (n *Network) ReadOrder(file string, r io.Reader, anyNode bool) (order []Port, err error) {
	lineOf := map[Port]int{}
	err = eachLine(file, r, func(number int, line string) error {
		if len(order) == topology.MaxNodes {
			return fmt.Errorf("the limit is %d hosts", topology.MaxNodes)
		}
		if strings.EqualFold(listed(line), placeholder) {
			order = append(order, Nobody)
			return nil
		}
		host, err := n.endOfFlow(listed(line), anyNode)
		if err != nil {
			return err
		}
		if lineOf[host] != 0 {
			return fmt.Errorf("%s is on line %d already", n.Name(host), lineOf[host])
		}
		order, lineOf[host] = append(order, host), number
		return nil
	})
	if err == nil && len(lineOf) < 2 {
		err = textfile.Note{File: file, Text: errTooFewHosts.Error()}
	}
	return order, err
}

// WriteOrder writes what ReadOrder reads.
func (n *Network) WriteOrder(w io.Writer, order []Port) error {
	var text strings.Builder
	for _, host := range order {
		if host == Nobody {
			text.WriteString(placeholder + " DUMMY\n")
		} else if name := n.Name(host); strings.ContainsAny(name, " #,;") {
			text.WriteString(`"` + name + "\"\n")
		} else {
			text.WriteString(name + "\n")
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// ReadRoots reads a switch on each line, and returns their indexes.
func ReadRoots(names *naming.Directory, file string, r io.Reader) (roots []int, err error) {
	err = eachLine(file, r, func(_ int, line string) error {
		end, err := find(names, listed(line))
		if err == nil && !names.Graph.Nodes[end.Node].IsSwitch() {
			return fmt.Errorf("%s is no switch", names.Name(end.Node))
		}
		if !slices.Contains(roots, end.Node) {
			roots = append(roots, end.Node)
		}
		return err
	})
	if err == nil && roots == nil {
		err = textfile.Note{File: file, Text: "names no switch"}
	}
	return roots, err
}
