package check

import (
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
)

// everyWidth is what each port of ibsim claims to support. No chip has both 2X and 12X.
const everyWidth mad.Width = 0x1f

const modelledRates = "those of ibsim's ports are made up, so links are compared only with their like"

// hasModelledRates knows ibsim by its ports, since it may be reached as umad:, and its socket may be served by another program.
func hasModelledRates(f view.Fabric) (modelled bool) {
	for a, b := range f.Graph.Cables() {
		if f.Subnet.Info(a).WidthSupported == 0 || f.Subnet.Info(b).WidthSupported == 0 {
			continue // unread, or of the past and gone
		}
		if modelled = f.Subnet.Info(a).WidthSupported == everyWidth && f.Subnet.Info(b).WidthSupported == everyWidth; !modelled {
			break
		}
	}
	return modelled
}

// dropModelledRates makes ibsim tell no more of its rates than a dump does.
func (s *Sources) dropModelledRates() {
	if s.ratesModelled = hasModelledRates(s.Fabric); s.ratesModelled {
		s.Fabric = atActiveRates(s.Fabric)
	}
}

// atActiveRates returns the fabric with ports that support only the rates at which they run.
func atActiveRates(f view.Fabric) view.Fabric {
	subnet := *f.Subnet
	subnet.Nodes = slices.Clone(subnet.Nodes)
	for node := range subnet.Nodes {
		ports := slices.Clone(subnet.Nodes[node].Ports)
		for i := range ports {
			p := &ports[i]
			p.WidthSupported, p.SpeedSupported, p.ExtSupported, p.Ext2Supported = p.WidthActive, p.SpeedActive, p.ExtActive, p.Ext2Active
		}
		subnet.Nodes[node].Ports = ports
	}
	f.Subnet = &subnet
	return f
}
