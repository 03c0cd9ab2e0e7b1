package congestion

import (
	"cmp"
	"context"
	"slices"

	"isrsh/internal/ib/traffic"
)

// HotSpot is a link that flows share, in the stage in which it is busiest.
type HotSpot struct {
	Link   string  `json:"link"`
	Stage  string  `json:"stage"`
	Degree float64 `json:"degree"`
	// Flows has the first few, and MoreFlows counts the rest.
	Flows     []string `json:"flows"`
	MoreFlows int      `json:"more_flows"`
}

const maxFlowsNamed = 16

// HotSpots returns so many of the links that ever carry more than one flow, the worst first, and counts them all.
func (s *Summary) HotSpots(ctx context.Context, most int) (spots []HotSpot, shared int, err error) {
	var links []int32
	for link, p := range s.peaks {
		if p.load > traffic.AllStrands {
			links = append(links, int32(link))
		}
	}
	slices.SortStableFunc(links, func(a, b int32) int {
		return cmp.Or(cmp.Compare(s.peaks[b].load, s.peaks[a].load), cmp.Compare(s.peaks[a].stage, s.peaks[b].stage))
	})
	spots = make([]HotSpot, min(most, len(links)))
	byStage := map[int32]map[int32]*HotSpot{}
	for i, link := range links[:len(spots)] {
		p := s.peaks[link]
		spots[i] = HotSpot{Link: s.study.Network.Link(Port(link)), Stage: s.study.Pattern[p.stage].Name, Degree: float64(p.load) / traffic.AllStrands}
		if byStage[p.stage] == nil {
			byStage[p.stage] = map[int32]*HotSpot{}
		}
		byStage[p.stage][link] = &spots[i]
	}
	for stage, wanted := range byStage {
		s.study.newPlacer().nameFlows(ctx, s.study.Pattern[stage], wanted)
	}
	return spots, len(links), ctx.Err()
}

// nameFlows places a stage again, since keeping every link's flows would cost more than the study.
func (p *placer) nameFlows(ctx context.Context, stage Stage, spots map[int32]*HotSpot) {
	var hops []traffic.Hop
	for i := 0; i < stage.size && (i%4096 != 0 || ctx.Err() == nil); i++ {
		flow := stage.flow(i)
		if flow.From == Nobody || flow.To == Nobody || p.place(flow).kind != 0 {
			continue
		}
		hops = p.placed(hops[:0])
		for _, hop := range hops {
			switch spot := spots[hop.Link]; {
			case spot == nil:
			case len(spot.Flows) < maxFlowsNamed:
				spot.Flows = append(spot.Flows, p.Name(flow.From)+" -> "+p.Name(flow.To))
			default:
				spot.MoreFlows++
			}
		}
	}
}
