package traffic

// Waits returns the part of the time in which each link has data and no credit to send it. Rates are those of Solve.
//
// A flow queues at the first link that is full and gives no flow of its lane more. That link is busy, and
// does not wait. Those before it do: for as long as they would take to send what is held back, at most while they are idle.
func Waits(links []Link, flows []Flow, rates []float64) []float64 {
	const nearly = 1 - 1e-6
	load, fastest := make([]float64, len(links)), make([][Lanes]float64, len(links))
	for i, flow := range flows {
		for _, hop := range flow.Hops {
			load[hop.Link] += rates[i] * hop.share()
			fastest[hop.Link][hop.VL] = max(fastest[hop.Link][hop.VL], rates[i])
		}
	}
	waits := make([]float64, len(links))
	for i, flow := range flows {
		wanted, queue := unlimited, -1
		if flow.Mbps > 0 {
			wanted = flow.Mbps
		}
		for _, hop := range flow.Hops {
			holds := load[hop.Link] >= nearly*links[hop.Link].Mbps && rates[i] >= nearly*fastest[hop.Link][hop.VL]
			if holds && (queue < 0 || int(hop.Depth) < queue) {
				queue = int(hop.Depth)
			}
		}
		for _, hop := range flow.Hops {
			if int(hop.Depth) < queue && rates[i] < nearly*wanted {
				waits[hop.Link] += (wanted - rates[i]) * hop.share() / links[hop.Link].Mbps
			}
		}
	}
	for link, l := range links {
		if load[link] >= nearly*l.Mbps {
			waits[link] = 0
		} else {
			waits[link] = min(waits[link], 1-load[link]/l.Mbps)
		}
	}
	return waits
}
