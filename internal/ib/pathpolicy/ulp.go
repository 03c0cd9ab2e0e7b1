package pathpolicy

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
)

// ULP is a rule in the short form, which gives an upper-layer protocol its SL.
type ULP struct {
	Number int
	// Criterion says what the Values are. It is empty for the whole protocol.
	Protocol, Criterion string
	Values              Ranges
	SL                  int
}

const (
	byPort    = "port-num"
	byPKey    = "pkey"
	byService = "service-id"
	bySource  = "source-port-guid"
	byTarget  = "target-port-guid"
	byBoth    = "source-target-port-guid"
)

var (
	criteriaOf = map[string][]string{
		"default": {""}, "ipoib": {"", byPKey}, "sdp": {"", byPort}, "rds": {"", byPort}, "iser": {"", byPort},
		"srp": {byTarget}, "any": {byService, byPKey, bySource, byTarget, byBoth},
	}
	numbersOf = map[string]numbers{byPort: ipPorts, byPKey: pkeys, byService: serviceIDs, bySource: guids, byTarget: guids, byBoth: guids}
	// servicesOf has the service IDs of protocols, whose low 16 bits are a port number.
	servicesOf = map[string]Range{"sdp": {0x10000, 0x1ffff}, "rds": {0x10648ca, 0x10648ca}, "iser": {0x1060cbc, 0x1060cbc}}
)

// ParseULP reads a line such as "ipoib, pkey 0x0001 : 2".
func ParseULP(text string) (u ULP, err error) {
	match, sl, found := strings.Cut(text, ":")
	if !found {
		return u, fmt.Errorf("%.40q is no ULP rule such as ipoib, pkey 0x0001 : 2", text)
	}
	protocol, rest, _ := strings.Cut(match, ",")
	criterion, values, _ := strings.Cut(strings.Join(strings.Fields(rest), " "), " ")
	u.Protocol, u.Criterion = strings.ToLower(strings.TrimSpace(protocol)), criterion
	switch allowed := criteriaOf[u.Protocol]; {
	case allowed == nil:
		return u, fmt.Errorf("%.40q is none of default, ipoib, sdp, rds, iser, srp and any", u.Protocol)
	case !slices.Contains(allowed, criterion):
		forms := make([]string, len(allowed))
		for i, name := range allowed {
			forms[i] = fmt.Sprintf("%q", strings.TrimSuffix(u.Protocol+", "+name, ", "))
		}
		return u, fmt.Errorf("a rule for %s starts with %s", u.Protocol, strings.Join(forms, " or "))
	case criterion != "":
		if u.Values, err = numbersOf[criterion].appendList(nil, values); err != nil {
			return u, err
		}
	}
	u.Values = u.Values.merged()
	err = numberInto(sls, &u.SL)(sl)
	return u, err
}

func (u ULP) String() string { return fmt.Sprintf("%s : %d", u.subject(), u.SL) }

func (u ULP) subject() string {
	if u.Criterion == "" {
		return u.Protocol
	}
	return fmt.Sprintf("%s, %s %s", u.Protocol, u.Criterion, numbersOf[u.Criterion].spell(u.Values))
}

// IsDefault reports whether the rule is for all that no other matches.
func (u ULP) IsDefault() bool { return u.Protocol == "default" }

// PKeys returns the partitions that the rule is for, or nil.
func (u ULP) PKeys() Ranges { return u.criteria().pkeys }

// Split cuts a rule that is too long for a command line into several that do the same, if it can.
func (u ULP) Split() (parts []ULP) {
	const values = 64
	if Fits(u) == nil || u.Criterion == byBoth {
		return []ULP{u}
	}
	for chunk := range slices.Chunk(u.Values, values) {
		parts = append(parts, ULP{Protocol: u.Protocol, Criterion: u.Criterion, Values: chunk, SL: u.SL})
	}
	return parts
}

// criteria returns what the short form stands for.
func (u ULP) criteria() (c criteria) {
	ports := []*Group{{GUIDs: u.Values}}
	switch service := servicesOf[u.Protocol]; u.Criterion {
	case byService:
		c.services = u.Values
	case byPKey:
		c.pkeys = u.Values
	case bySource:
		c.sources = ports
	case byTarget:
		c.destinations = ports
	case byBoth:
		c.sources, c.destinations = ports, ports
	case byPort:
		for _, r := range u.Values {
			c.services = append(c.services, Range{service.First&^0xffff | r.First, service.First&^0xffff | r.Last})
		}
	default:
		if key := uint64(mad.DefaultPKey &^ mad.FullMember); u.Protocol == "ipoib" {
			c.pkeys = Ranges{{key, key}}
		} else {
			c.services = Ranges{service}
		}
	}
	return c
}
