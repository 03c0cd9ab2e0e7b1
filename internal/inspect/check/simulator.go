package check

import (
	"slices"

	"isrsh/internal/ib/view"
)

const modelledRates = "those of ibsim's ports are made up, so links are compared only with their like"

// dropModelledRates makes ibsim tell no more of its rates than a dump does.
func (s *Sources) dropModelledRates() {
	if s.ratesModelled = s.Fabric.HasModelledRates(); s.ratesModelled {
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
