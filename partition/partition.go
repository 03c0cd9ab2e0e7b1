// Package partition is InfiniBand partition policy as plain values. It checks
// a policy, reads and writes OpenSM's partitions.conf, and works out P_Key
// tables. It does no I/O.
package partition

import (
	"cmp"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Key is a P_Key without its bit of membership.
type Key uint16

// The default partition holds every port, and the manager's as a full member.
const (
	DefaultKey  Key = 0x7fff
	DefaultName     = "Default"
)

const fullBit = 0x8000

// ParseKey takes hex behind 0x or decimal, with or without the bit of membership.
func ParseKey(text string) (Key, error) {
	n, err := parseNumber(text, 16)
	if err != nil || n&^fullBit == 0 {
		return 0, fmt.Errorf("%.40q is no P_Key: give 0x0001 to 0x7fff, or 0x8001 to 0xffff for the same", text)
	}
	return Key(n &^ fullBit), nil
}

func (k Key) String() string { return fmt.Sprintf("0x%04x", uint16(k)) }

func parseNumber(text string, size int) (uint64, error) {
	if hex, found := strings.CutPrefix(strings.ToLower(text), "0x"); found {
		return strconv.ParseUint(hex, 16, size)
	}
	return strconv.ParseUint(text, 10, size)
}

// Partition is a named P_Key and its members.
type Partition struct {
	Name string
	Key  Key
	// IPoIB gives the partition a broadcast group.
	IPoIB bool
	// Index0 puts the key first in its members' tables.
	Index0 bool
	// Flags are those of the broadcast group. Their SL is also that of the partition's paths.
	Flags Flags
	// Groups are further multicast groups that exist without members, by MGID.
	Groups  map[MGID]Flags
	Members Members
}

// Policy is a set of partitions, with the default one among them.
type Policy []Partition

// Find returns the partition with a key, or nil.
func (policy Policy) Find(key Key) *Partition {
	if i := slices.IndexFunc(policy, func(p Partition) bool { return p.Key == key }); i >= 0 {
		return &policy[i]
	}
	return nil
}

const longestName = 63

var notInNames = regexp.MustCompile(`[^A-Za-z0-9._-]`)

// CheckName says why a partition cannot have a name.
func CheckName(name string) error {
	if name == "" || len(name) > longestName || notInNames.MatchString(name) {
		return fmt.Errorf("%.70q is no partition name: give 1 to %d letters, digits, dots, dashes and underscores", name, longestName)
	}
	return nil
}

// Validate returns the first reason why the policy cannot be put in force.
func (policy Policy) Validate() error {
	owners, names := map[Key]string{}, map[string]bool{}
	for i := range policy {
		p := &policy[i]
		switch {
		case p.Key == 0 || p.Key > DefaultKey:
			return fmt.Errorf("%s has P_Key %v, which is not from 0x0001 to 0x7fff", p.Name, p.Key)
		case (p.Key == DefaultKey) != (p.Name == DefaultName):
			return fmt.Errorf("P_Key %v belongs to %s, which can have no other", DefaultKey, DefaultName)
		case owners[p.Key] != "":
			return fmt.Errorf("%s and %s would both have P_Key %v; the top bit only marks full members", owners[p.Key], p.Name, p.Key)
		case names[strings.ToLower(p.Name)]:
			return fmt.Errorf("two partitions would be called %s", p.Name)
		}
		if err := cmp.Or(CheckName(p.Name), p.Flags.check()); err != nil {
			return err
		}
		for mgid, flags := range p.Groups {
			if err := p.checkGroup(mgid, flags); err != nil {
				return err
			}
		}
		owners[p.Key], names[strings.ToLower(p.Name)] = p.Name, true
	}
	if owners[DefaultKey] == "" {
		return fmt.Errorf("the partition %s is missing", DefaultName)
	}
	return nil
}

// compareKeys is the order in which OpenSM fills a table: the default key, then the others by their low byte first.
func compareKeys(a, b Key) int {
	rank := func(k Key) uint16 {
		if k == DefaultKey {
			return 0
		}
		return bits.ReverseBytes16(uint16(k))
	}
	return cmp.Compare(rank(a), rank(b))
}
