package snmpagent

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/gosnmp/gosnmp"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/event"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/snmp"
)

const v1, v2c = gosnmp.Version1, gosnmp.Version2c

type rig struct {
	tb     testing.TB
	device *device.Device
	gate   *snmp.Gate
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(tb testing.TB) rig {
	tb.Helper()
	d := must(device.Open(tb.Context(), device.Options{Source: emulator.FromModel(chassis.Model{Number: 9024})}))
	tb.Cleanup(func() { d.Close() })
	if err := d.Ready(); err != nil {
		tb.Fatal(err)
	}
	must(d.PM.Poll(tb.Context()))
	must(d.Config.Commit(config.Proposal{Edits: []config.Edit{must(settings.SNMPUsers.Set("ops", snmp.Keys{Hash: "sha", AuthKey: "auth-secret"}))}}))
	return rig{tb, d, newGate(tb.Context(), d, snmp.NewEngine())}
}

func request(version gosnmp.SnmpVersion, pdu gosnmp.PDUType, names ...string) *gosnmp.SnmpPacket {
	p := &gosnmp.SnmpPacket{Version: version, Community: "public", PDUType: pdu}
	for _, name := range names {
		p.Variables = append(p.Variables, gosnmp.SnmpPDU{Name: name, Type: gosnmp.Null})
	}
	return p
}

func (r rig) user() *snmp.User { return r.device.SNMP.Credentials().Users["ops"] }

func (r rig) ask(p *gosnmp.SnmpPacket) *gosnmp.SnmpPacket {
	reply := r.gate.Answer(must(snmp.Encode(p)), netip.AddrPort{})
	if p.MsgMaxSize != 0 && len(reply) > int(p.MsgMaxSize) {
		r.tb.Errorf("a reply of %d bytes", len(reply))
	}
	return must(must(snmp.ReadHeader(reply)).Decode(reply, r.user()))
}

const sysDescr, ifType, ifHCInOctets = ".1.3.6.1.2.1.1.1", ".1.3.6.1.2.1.2.2.1.3", ".1.3.6.1.2.1.31.1.1.1.6"

func TestAWalkRisesAndGetAgrees(t *testing.T) {
	r := newRig(t)
	r.device.Events.Raise(event.LinkDown, event.Subject{Key: "a"}, "down")
	steps := map[gosnmp.SnmpVersion]int{}
	for _, version := range []gosnmp.SnmpVersion{v1, v2c} {
		for name := ".1.0"; ; steps[version]++ {
			reply := r.ask(request(version, gosnmp.GetNextRequest, name))
			found := reply.Variables[0]
			if reply.Error == gosnmp.NoSuchName && version == v1 || found.Type == gosnmp.EndOfMibView && version == v2c {
				break
			}
			if slices.Compare(must(snmp.ParseOID(found.Name)), must(snmp.ParseOID(name))) <= 0 {
				t.Fatalf("%s follows %s", found.Name, name)
			}
			if name = found.Name; r.ask(request(version, gosnmp.GetRequest, name)).Variables[0].Type != found.Type {
				t.Errorf("Get and GetNext differ at %s", name)
			}
		}
	}
	if steps[v2c]-steps[v1] != 4*24 {
		t.Errorf("version 1 should lack just the 64-bit counters: %v", steps)
	}
}

func TestBetweenInstances(t *testing.T) {
	r := newRig(t)
	for name, want := range map[string]string{
		ifType: ifType + ".1", ifType + ".9.1": ifType + ".10", ifType + ".4294967295": ".1.3.6.1.2.1.2.2.1.4.1", sysDescr + ".0.0": ".1.3.6.1.2.1.1.2.0",
	} {
		if got := r.ask(request(v2c, gosnmp.GetNextRequest, name)).Variables[0].Name; got != want {
			t.Errorf("after %s comes %s", name, got)
		}
	}
	for name, want := range map[string]gosnmp.Asn1BER{
		sysDescr: gosnmp.NoSuchInstance, ifType + ".0": gosnmp.NoSuchInstance, ifType + ".25": gosnmp.NoSuchInstance, ".1.3.6.1.2.1.1": gosnmp.NoSuchObject, ".2.9": gosnmp.NoSuchObject,
	} {
		if got := r.ask(request(v2c, gosnmp.GetRequest, name)).Variables[0].Type; got != want {
			t.Errorf("%s is %v", name, got)
		}
	}
}

func TestErrors(t *testing.T) {
	r := newRig(t)
	for name, c := range map[string]struct {
		request *gosnmp.SnmpPacket
		status  gosnmp.SNMPError
		index   uint8
	}{
		"Counter64 in v1": {request(v1, gosnmp.GetRequest, sysDescr+".0", ifHCInOctets+".1"), gosnmp.NoSuchName, 2},
		"set in v1":       {request(v1, gosnmp.SetRequest, sysDescr+".0"), gosnmp.NoSuchName, 1},
		"set":             {request(v2c, gosnmp.SetRequest, sysDescr+".0"), gosnmp.NotWritable, 1},
		"long reply":      {request(v2c, gosnmp.GetRequest, slices.Repeat([]string{sysDescr + ".0"}, 200)...), gosnmp.TooBig, 0},
		"long request":    {request(v1, gosnmp.GetRequest, slices.Repeat([]string{".1.3"}, 300)...), gosnmp.TooBig, 0},
	} {
		if reply := r.ask(c.request); reply.Error != c.status || reply.ErrorIndex != c.index {
			t.Errorf("%s: %v at %d", name, reply.Error, reply.ErrorIndex)
		}
	}
}

func TestBulk(t *testing.T) {
	r := newRig(t)
	p := request(v2c, gosnmp.GetBulkRequest, sysDescr, ifType, ifHCInOctets)
	p.NonRepeaters, p.MaxRepetitions = 1, 2
	var names []string
	for _, found := range r.ask(p).Variables {
		names = append(names, found.Name)
	}
	if !slices.Equal(names, []string{sysDescr + ".0", ifType + ".1", ifHCInOctets + ".1", ifType + ".2", ifHCInOctets + ".2"}) {
		t.Error(names)
	}
	r.user().Secure(p, r.gate.Engine.Now(), gosnmp.AuthNoPriv)
	p.MaxRepetitions, p.MsgMaxSize = 1<<31-1, 484
	if reply := r.ask(p); reply.Error != gosnmp.NoError || len(reply.Variables) < 5 {
		t.Error(reply.SafeString())
	}
}

func TestAlarmsAreCurrent(t *testing.T) {
	r := newRig(t)
	standing := func() any {
		return r.ask(request(v2c, gosnmp.GetRequest, snmp.ManagerAlarms.Sub(0).String())).Variables[0].Value
	}
	before := standing()
	r.device.Events.Raise(event.LinkDown, event.Subject{Key: "a"}, "down")
	during := standing()
	r.device.Events.Clear(event.LinkDown, "a", "up")
	if after := standing(); before != uint(0) || during != uint(1) || after != uint(0) {
		t.Error(before, during, after)
	}
}

func FuzzAgent(f *testing.F) {
	r := newRig(f)
	for _, pdu := range r.gate.Takes {
		p := request(v2c, pdu, sysDescr+".0", ifType)
		p.MaxRepetitions = 100
		f.Add(must(snmp.Encode(p)))
		r.user().Secure(p, r.gate.Engine.Now(), gosnmp.AuthNoPriv|gosnmp.Reportable)
		f.Add(must(snmp.Encode(p)))
	}
	f.Fuzz(func(t *testing.T, datagram []byte) {
		reply := r.gate.Answer(datagram, netip.AddrPort{})
		if reply == nil {
			return
		}
		h, err := snmp.ReadHeader(reply)
		if err != nil || len(reply) > max(maxReply, 2*len(datagram)) || h.Version != gosnmp.Version3 && h.Community != "public" {
			t.Errorf("%v: % x", err, reply)
		}
	})
}
