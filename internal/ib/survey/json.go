package survey

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
)

// stored is a survey as a state folder has it. Its names are promised. What it says of routes is no part of it.
type stored struct {
	Graph        *storedGraph          `json:"graph,omitzero"`
	UnknownLIDs  map[Port]bool         `json:"unknown_lids,omitzero"`
	HasLMC       bool                  `json:"has_lmc,omitzero"`
	Duplicates   []Duplicate           `json:"duplicates,omitzero"`
	Gaps         []string              `json:"gaps,omitzero"`
	ModelledLIDs bool                  `json:"modelled_lids,omitzero"`
	Losses       []Loss                `json:"losses,omitzero"`
	Unrated      map[Port]bool         `json:"unrated,omitzero"`
	Timeouts     []Timeout             `json:"timeouts,omitzero"`
	Reports      []Report              `json:"reports,omitzero"`
	Subnets      map[Port]Subnet       `json:"subnets,omitzero"`
	Firmware     map[mad.GUID]Firmware `json:"firmware,omitzero"`
	Links        map[Port]storedLink   `json:"links,omitzero"`
	Counters     map[Port]Counters     `json:"counters,omitzero"`
	HasRise      bool                  `json:"has_rise,omitzero"`
	PKeys        map[Port][]uint16     `json:"pkeys,omitzero"`
	Managers     []storedManager       `json:"managers,omitzero"`
	OnlyMaster   bool                  `json:"only_master,omitzero"`
	Temperatures map[mad.GUID]int      `json:"temperatures,omitzero"`
	Cables       map[Port]Cable        `json:"cables,omitzero"`
	BitErrors    map[Port]BitErrors    `json:"bit_errors,omitzero"`
	Labels       map[Port]string       `json:"labels,omitzero"`
	PCIAddresses map[mad.GUID]string   `json:"pci_addresses,omitzero"`
}

// storedLink has the fields of Link as numbers, in their order.
type storedLink [9]uint8

type storedManager struct {
	PortGUID mad.GUID `json:"port_guid"`
	State    uint8    `json:"state"`
	Priority uint8    `json:"priority"`
}

var errDamaged = errors.New("it has a node, a link or a rate that cannot be")

// MarshalJSON implements json.Marshaler. The same survey gives the same bytes.
func (s *Survey) MarshalJSON() ([]byte, error) {
	out := stored{
		Graph: storeGraph(s.Graph), UnknownLIDs: s.UnknownLIDs, HasLMC: s.HasLMC, Duplicates: s.Duplicates, Gaps: s.Gaps, Firmware: s.Firmware,
		Counters: s.Counters, HasRise: s.HasRise, PKeys: s.PKeys, OnlyMaster: s.OnlyMaster, Temperatures: s.Temperatures,
		Cables: s.Cables, BitErrors: s.BitErrors, Labels: s.Labels, PCIAddresses: s.PCIAddresses,
		ModelledLIDs: s.ModelledLIDs, Losses: s.Losses, Unrated: s.Unrated, Timeouts: s.Timeouts, Reports: s.Reports, Subnets: s.Subnets,
	}
	if s.Links != nil {
		out.Links = make(map[Port]storedLink, len(s.Links))
	}
	for port, l := range s.Links {
		out.Links[port] = storedLink{uint8(l.State), uint8(l.Phys), uint8(l.WidthSupported), uint8(l.WidthEnabled), uint8(l.SpeedSupported), uint8(l.SpeedEnabled), uint8(l.MTU), l.OperationalVLs, uint8(l.MTUSupported)}
	}
	if s.Managers != nil {
		out.Managers = []storedManager{}
	}
	for _, m := range s.Managers {
		out.Managers = append(out.Managers, storedManager{m.PortGUID, uint8(m.State), m.Priority})
	}
	return json.Marshal(out)
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Survey) UnmarshalJSON(content []byte) (err error) {
	var in stored
	if err := json.Unmarshal(content, &in); err != nil {
		return err
	}
	*s = Survey{
		UnknownLIDs: in.UnknownLIDs, HasLMC: in.HasLMC, Duplicates: in.Duplicates, Gaps: in.Gaps, Firmware: in.Firmware,
		Counters: in.Counters, HasRise: in.HasRise, PKeys: in.PKeys, OnlyMaster: in.OnlyMaster, Temperatures: in.Temperatures,
		Cables: in.Cables, BitErrors: in.BitErrors, Labels: in.Labels, PCIAddresses: in.PCIAddresses,
		ModelledLIDs: in.ModelledLIDs, Losses: in.Losses, Unrated: in.Unrated, Timeouts: in.Timeouts, Reports: in.Reports, Subnets: in.Subnets,
	}
	if in.Links != nil {
		s.Links = make(map[Port]Link, len(in.Links))
	}
	for port, l := range in.Links {
		if mad.Speed(max(l[4], l[5])) > mad.XDR {
			return errDamaged
		}
		s.Links[port] = Link{mad.PortState(l[0]), mad.PhysState(l[1]), mad.Width(l[2]), mad.Width(l[3]), mad.Speed(l[4]), mad.Speed(l[5]), mad.MTU(l[6]), l[7], mad.MTU(l[8])}
	}
	if in.Managers != nil {
		s.Managers = []Manager{}
	}
	for _, m := range in.Managers {
		s.Managers = append(s.Managers, Manager{m.PortGUID, mad.SMState(m.State), m.Priority})
	}
	if in.Graph != nil {
		s.Graph, err = in.Graph.restore()
	}
	return err
}

// MarshalText implements encoding.TextMarshaler.
func (p Port) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%v/%d", p.Node, p.Number), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Port) UnmarshalText(text []byte) error {
	node, port, _ := strings.Cut(string(text), "/")
	number, err := strconv.ParseUint(port, 10, 8)
	p.Number = uint8(number)
	return errors.Join(err, p.Node.UnmarshalText([]byte(node)))
}
