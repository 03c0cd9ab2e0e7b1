package survey

import "isrsh/internal/ib/mad"

// LMC returns the one that most hosts have, if the source tells it.
func (s *Survey) LMC() (lmc uint8, known bool) {
	if s.Graph == nil || !s.HasLMC {
		return 0, false
	}
	var ports [8]int
	for end, port := range s.Graph.EndPorts() {
		if s.Graph.Nodes[end.Node].IsHost() && port.LID != 0 {
			ports[port.LMC%8]++
		}
	}
	for each := range ports {
		if ports[each] > ports[lmc] {
			lmc = uint8(each)
		}
	}
	return lmc, ports[lmc] > 0
}

// OddLMCs returns, by their GUIDs, the switches that have an LMC and the other ports that have another than most.
// It returns none unless most have lmc.
func (s *Survey) OddLMCs(lmc uint8) map[mad.GUID]uint8 {
	if usual, known := s.LMC(); !known || usual != lmc {
		return nil
	}
	odd := map[mad.GUID]uint8{}
	for end, port := range s.Graph.EndPorts() {
		usual := lmc
		if end.Port == 0 {
			usual = 0
		}
		// A LID that does not suit its LMC is worth more than that.
		if port.LMC != usual && port.LID != 0 && int(port.LID)%port.LIDs() == 0 {
			odd[port.GUID] = port.LMC
		}
	}
	return odd
}
