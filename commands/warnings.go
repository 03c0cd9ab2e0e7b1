package commands

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/forecast"
	"isrsh/sm"
)

// warnOnce holds back repeated warnings until end is called. With a candidate, those of its earlier lines count too.
func (c call) warnOnce(lines *candidate) (end func()) {
	if c.said = map[string]bool{}; lines != nil {
		c.said = lines.said
	}
	return func() { c.said = nil }
}

// Warnf leaves out what warnOnce holds back.
func (c call) Warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !c.said[warning] {
		if c.said != nil {
			c.said[warning] = true
		}
		c.Call.Warnf("%s", warning)
	}
}

// stepTo returns the step from one configuration to another on this switch's fabric.
func (c call) stepTo(before, after config.Config, was, comes *sm.Snapshot) forecast.Step {
	d := c.Device
	return forecast.Step{
		Before: before, After: after, Was: was, Comes: comes, Client: d.Client, Live: d.IsLive(), Emulated: d.Emulator != nil,
		Fabric: sync.OnceValues(c.fabric), Names: sync.OnceValue(func() map[mad.GUID]string { return d.NamesUnder(after) }),
		OldNames: func() map[mad.GUID]string { return d.NamesUnder(before) },
	}
}

// warnOfStep is where a change gets its warnings, whether it is made or only previewed.
// A command itself warns only of what it was given, such as a faulty line in a file.
func (c call) warnOfStep(step forecast.Step, edits []config.Edit) {
	for _, warning := range step.Warnings(c.Context()) {
		c.Warnf("%s", warning)
	}
	if c.Device.Observes() && !c.Has("takeover") && slices.Contains(edits, config.Edit{Decl: settings.SMMode.Decl}) {
		c.Warnf("on a real fabric the manager stays off until sm-info takeover")
	}
	for _, warn := range []func(before, after config.Config){
		c.warnOfAccounts, c.warnOfRevokedTokens, c.warnOfAddresses, c.warnOfTrapManagers, c.warnOfThresholds, c.warnOfWaivers, c.warnOfPairing,
	} {
		warn(step.Before, step.After)
	}
}

// idleReason says why a manager in some state writes nothing, or returns "".
func (c call) idleReason(runs bool, state mad.SMState) string {
	switch {
	case c.Device.Observes():
		return "this switch only observes the fabric; sm-info takeover preview shows what its manager would do"
	case !runs:
		return "the subnet manager is disabled"
	case state != mad.SMMaster:
		return fmt.Sprintf("the subnet manager is %v, and writes nothing until it is master", state)
	default:
		return ""
	}
}

func (c call) warnOfAccounts(before, after config.Config) {
	if settings.FactoryCommunity(after) && !settings.FactoryCommunity(before) {
		c.Warnf("the factory community counts again")
	}
	if config.Same(before, after, settings.Roles.Decl, settings.Passwords.Decl, settings.Keys.Decl) {
		return
	}
	for _, user := range account.FactoryPasswords(after) {
		if !slices.Contains(account.FactoryPasswords(before), user) {
			c.Warnf("the factory password of %s counts again", user)
		}
	}
	for _, user := range account.Names(after) {
		if account.MayLogIn(after, user) && !account.CanLogIn(after, user) && (!account.MayLogIn(before, user) || account.CanLogIn(before, user)) {
			c.Warnf("%s cannot log in until it gets a password or an SSH key", user)
		}
	}
	if c.Owner && account.LocksOut(before, after) {
		c.Warnf("no administrator can log in after this, except at the local console")
	}
}

// warnOfRevokedTokens names those that go with another change.
func (c call) warnOfRevokedTokens(before, after config.Config) {
	var revoked []string
	for id := range settings.Tokens.Changed(before, after) {
		if _, stays := settings.Tokens.Get(after, id); !stays {
			revoked = append(revoked, id.String())
		}
	}
	if revoked != nil {
		c.Warnf("this revokes %s for good: %s", count(len(revoked), "API token"), strings.Join(revoked, ", "))
	}
}

func (c call) warnOfAddresses(before, after config.Config) {
	for _, i := range settings.Interfaces {
		if misfit := i.Misfit(after); misfit != nil && !config.Same(before, after, i.Address.Decl, i.Broadcast.Decl, i.Gateway.Decl) {
			c.Warnf("%v", misfit)
		}
	}
}

// warnOfTrapManagers stands in for a refusal, since a replayed running-config has the managers but not the keys.
func (c call) warnOfTrapManagers(before, after config.Config) {
	for address, how := range settings.TrapManagers.All(after) {
		was, _ := settings.TrapManagers.Get(before, address)
		_, had := settings.SNMPUsers.Get(before, how.User)
		if _, has := settings.SNMPUsers.Get(after, how.User); how.User != "" && !has && (had || was != how) {
			c.Warnf("%s gets nothing until you add the user %s", address, how.User)
		}
	}
}

func (c call) warnOfThresholds(before, after config.Config) {
	check := func(counter mad.Counter, t settings.Threshold) {
		if t.Exceeds(counter) {
			c.Warnf("%v stops at %d on a port without 64-bit error counters, and cannot reach %d; there the alarm is raised once it is saturated", counter, counter.Max(), t.Count)
		}
	}
	for counter := range settings.Thresholds.Changed(before, after) {
		check(counter, settings.ThresholdOf(after, counter))
	}
	if !config.Same(before, after, settings.Flapping.Decl) {
		check(mad.LinkDowned, settings.Flapping.Get(after))
	}
}

func (c call) warnOfWaivers(before, after config.Config) {
	for key := range settings.Waivers.Changed(before, after) {
		if waiver, _ := settings.Waivers.Get(after, key); !waiver.Until.IsZero() && !waiver.Until.After(c.Device.Clock.Now()) {
			c.Warnf("%s has passed, so this waives nothing", c.when(waiver.Until))
		}
	}
}

// shortKey is the length below which whoever can pose as a peer could guess the key.
const shortKey = 16

func (c call) warnOfPairing(before, after config.Config) {
	ofFabric, ofPair := sharedChanges(before, after)
	key, hasPeers := settings.PairKey.Get(after), settings.PeerAddresses(after) != nil
	if key != settings.PairKey.Get(before) && key != "" && len(key) < shortKey {
		c.Warnf("a key of fewer than %d characters could be guessed by whoever answers at a peer's address", shortKey)
	}
	if ofPair && key == "" && hasPeers {
		c.Warnf("nothing is shared until ha key set gives both managers the same key")
	}
	if ofPair && ofFabric && (key == "" || !hasPeers) {
		c.Warnf("this switch is not paired now: other managers keep their settings")
	}
	if ofFabric {
		for _, stranger := range c.Device.Pair.Strangers() {
			c.Warnf("%s%s", standbyLacks, stranger)
		}
	}
}
