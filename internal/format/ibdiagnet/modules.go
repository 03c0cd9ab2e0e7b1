package ibdiagnet

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// noteCable enters a module by its values, which the db_csv and the .cables file name alike.
func noteCable(s *survey.Survey, port survey.Port, value func(name string) string) {
	var length string
	for _, name := range []string{"length", "lengthdesc", "lengthcopperoractive", "lengthsmfiber"} {
		if text := plain(value(name)); length == "" && strings.ContainsAny(text, "123456789") {
			length = text
		}
	}
	known := s.Cables[port]
	c := survey.Cable{
		Vendor: cmp.Or(known.Vendor, plain(value("vendor"))), Part: cmp.Or(known.Part, plain(value("pn"))), Serial: cmp.Or(known.Serial, plain(value("sn"))),
		Length: cmp.Or(known.Length, length), Celsius: cmp.Or(known.Celsius, celsius(value("temperature"))),
		WarningCelsius: cmp.Or(known.WarningCelsius, celsius(value("warntemperaturehighthresh"))),
		AlarmCelsius:   cmp.Or(known.AlarmCelsius, celsius(value("alarmtemperaturehighthresh"))),
	}
	if c != (survey.Cable{}) {
		put(&s.Cables, port, c)
	}
}

// finder finds a port by its number and the GUID of itself or its node.
type finder map[mad.GUID]mad.GUID

func finderOf(g *topology.Graph) finder {
	nodes := finder{}
	for end, port := range g.EndPorts() {
		nodes[port.GUID] = g.Nodes[end.Node].GUID
	}
	for i := range g.Nodes {
		nodes[g.Nodes[i].GUID] = cmp.Or(nodes[g.Nodes[i].GUID], g.Nodes[i].GUID)
	}
	return nodes
}

func (nodes finder) find(f File, line int, guidText, numberText string) (survey.Port, bool) {
	guid, _ := mad.ParseGUID(guidText)
	number, err := strconv.ParseUint(numberText, 10, 8)
	if nodes[guid] == 0 || err != nil {
		f.Tell(Unusable, line, "the fabric has no port %.10s of %.20s; it is left out", numberText, guidText)
		return survey.Port{}, false
	}
	return survey.Port{Node: nodes[guid], Number: uint8(number)}, true
}

var cableHeading = regexp.MustCompile(`(?i)^Port=(\S+)\s.*?\bGUID=(\S+)`)

// ReadCables adds to a survey the modules in a .cables file: for each a line that names its port, and then keys and values.
func ReadCables(f File, g *topology.Graph, into *survey.Survey) {
	nodes, values := finderOf(g), map[string]string{}
	var port survey.Port
	known, some := false, false
	flush := func() {
		if known {
			noteCable(into, port, func(name string) string { return values[name] })
		}
		clear(values)
	}
	for number, line := range f.Lines {
		const maxKeys = 1000
		if strings.EqualFold(line[:min(len(line), len("Port="))], "Port=") {
			flush()
			m := cableHeading.FindStringSubmatch(line)
			if known, some = false, true; m == nil {
				f.Tell(Unusable, number, "%.60q names no port; its cable is left out", line)
			} else {
				port, known = nodes.find(f, number, m[2], m[1])
			}
		} else if key, value, found := strings.Cut(line, ":"); found && len(values) < maxKeys {
			values[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	if flush(); !some {
		f.Tell(Unusable, 0, "holds no cable")
	}
	f.checkClosed()
}

// ReadBitErrors adds to a survey the bit error rates in a net_dump_ext, a table with a row for each port.
func ReadBitErrors(f File, g *topology.Graph, into *survey.Survey) {
	nodes, r, width := finderOf(g), row{}, 0
	for number, line := range f.Lines {
		if line == "" || line[0] == '#' || strings.Trim(line, "-") == "" {
			continue
		}
		switch r.cells = split(r.cells[:0], line, ':'); {
		case strings.EqualFold(r.cells[0], "Ty"):
			r.columns, width = columnsOf(r.cells), len(r.cells)
			if lacking := r.lacks("GUID", "PortNum", "Raw BER", "Effective BER"); lacking != "" {
				f.Tell(Unusable, number, "the table has no column %s, and is left out", lacking)
				return
			}
		case r.columns == nil || len(r.cells) < width:
			f.Tell(harmOfStray(line, " : ", LostFacts), number, "%.60q is no whole row of the table; the line is left out", line)
		case isAbsent(r.text("raw ber")) && isAbsent(r.text("effective ber")) && isAbsent(r.text("symbol ber")):
		default:
			if port, known := nodes.find(f, number, r.text("guid"), r.text("portnum")); known {
				put(&into.BitErrors, port, survey.BitErrors{Raw: bitErrorRate(r.text("raw ber")), Effective: bitErrorRate(r.text("effective ber")), Symbol: bitErrorRate(r.text("symbol ber"))})
			}
		}
	}
	f.checkClosed()
}

// bitErrorRate returns zero also for 1.5e-254, by which a port says that it has seen no error.
func bitErrorRate(text string) float64 {
	const least = 1e-200
	if rate, err := strconv.ParseFloat(text, 64); err == nil && rate > least && rate <= 1 {
		return rate
	}
	return 0
}
