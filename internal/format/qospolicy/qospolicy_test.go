package qospolicy

import (
	"fmt"
	"strings"
	"testing"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/pathpolicy"
)

const sample = `
qos-ulps
	IPoIB,pkey 0x8001:2   # a tenant
	sdp, port-num 20000-10000, 010 : 3
	default : 0
end-qos-ulps
port-groups
	port-group # by GUID
		name: Lustre Servers
		use: OSS; MDS, in the 19" rack
		port-guid: 0x12, 0x10-0x11,
			0x20
		port-name: "oss#1 HCA-1/p1", oss2 HCA-1/P2
		node-type: self, Router
		partition: blue
		pkey: 0x8002
	end-port-group
	port-group
		name: lustreservers
	end-port-group
end-port-groups
qos-setup
	vlarb-tables
	end-vlarb-tables
end-qos-setup
qos-match-rules
	qos-match-rule
		destination: LUSTRE SERVERS
		service-id: 0x10603db
		qos-class: 7-9,11
		qos-level-name: bulk
	end-qos-match-rule
end-qos-match-rules
qos-levels
	qos-level
		name: Bulk
		sl : 1
		mtu-limit: 4
		rate-limit: 3
		packet-life: 0
		path-bits: 2
	end-qos-level
end-qos-levels
`

func stored(p pathpolicy.Policy) config.Config {
	return config.Config{}.With(settings.ReplacePathPolicy(config.Config{}, p)...)
}

func TestParse(t *testing.T) {
	policy, notes, err := Parse("f", sample)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, change := range config.Diff(config.Config{}, stored(policy)) {
		fmt.Fprintln(&got, change.Name(), "=", change.Value)
	}
	for _, note := range notes {
		fmt.Fprintln(&got, note)
	}
	const want = `qos.policy-port-groups.Lustre Servers = use: "OSS; MDS, in the 19 rack"; port-guid: 0x0000000000000010-0x0000000000000012, 0x0000000000000020; port-name: "oss#1 HCA-1/P1", oss2HCA-1/P2; partition: blue; pkey: 0x0002; node-type: ROUTER, SELF
qos.policy-levels.Bulk = sl: 1; mtu-limit: 4; rate-limit: 3; packet-life: 0
qos.policy-rules.1 = destination: "LUSTRE SERVERS"; service-id: 0x10603db; qos-class: 7-9, 11; qos-level-name: bulk
qos.policy-ulps.1 = ipoib, pkey 0x0001 : 2
qos.policy-ulps.2 = sdp, port-num 8, 10000-20000 : 3
qos.policy-ulps.3 = default : 0
f:13: the port name "oss2 HCA-1/P2" loses its spaces, as it does in OpenSM: put it in double quotes
f:18: this port-group is ignored, as it is by OpenSM: that of line 8 is called "lustreservers" too
f:22: qos-setup is ignored, as it is by OpenSM: config qos sl2vl and vlarb set those tables
f:41: path-bits is ignored, as it is by OpenSM
`
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"sl : 1", "sl: 16", `f:37: "16" is no SL`},
		{"sl : 1", "sl: 1\nsl: 2", "f:38: sl is given twice"},
		{"sl : 1", "", "f:35: the qos-level has no sl"},
		{"sl : 1", "vl: 1", `f:37: a qos-level has no field "vl"`},
		{"mtu-limit: 4", "mtu-limit: 2048", `f:38: "2048" is no MTU code`},
		{"0x20", "0x2_0", `f:11: "0x2_0" is no GUID`},
		{"7-9,11", "4096", `f:30: "4096" is no QoS class`},
		{"/P2", "", "f:13: \"oss2HCA-1\" is no port name"},
		{"self,", "hca,", `f:14: "hca" is none of CA`},
		{"name: Bulk", "", "f:35: the qos-level has no name"},
		{"name: Bulk", "name: Other", `f:27: rule 1 names the qos-level "bulk", which is not defined`},
		{"LUSTRE SERVERS", "oss", `f:27: rule 1 names the port-group "oss"`},
		{"qos-level-name: bulk", "", "f:27: the qos-match-rule has no qos-level-name"},
		{"default : 0", "", "f: has no default"},
		{"default : 0", "srp : 0", `f:5: a rule for srp starts with "srp, target-port-guid"`},
		{"default : 0", "lustre : 0", `f:5: "lustre" is none of`},
		{"\tend-qos-level\n", "", "f:42: \"end-qos-levels\" is not of the form key: value, and the qos-level of line 35 has not ended"},
		{"end-qos-levels", "", "f:34: qos-levels has no end-qos-levels"},
		{"\nqos-ulps", "\nqos TRUE", `f:2: "qos TRUE" is none of the sections`},
		{"default : 0", strings.Repeat("sdp : 1\n", 2000), "f:1027: qos-ulps has more than the limit of 1024"},
	} {
		if _, _, err := Parse("f", strings.Replace(sample, c.old, c.new, 1)); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s as %.20s: got %v, want %s", c.old, c.new, err, c.want)
		}
	}
}

// FuzzParse holds that what is read can be stored, read from the store, written and read again.
func FuzzParse(f *testing.F) {
	var many strings.Builder
	for i := range 500 {
		fmt.Fprintf(&many, "0x%x, ", 0x100+2*i)
	}
	f.Add(sample)
	f.Add(strings.NewReplacer("0x12, ", many.String(), "sdp, port-num ", "srp, target-port-guid "+many.String()).Replace(sample))
	f.Fuzz(func(t *testing.T, text string) {
		policy, _, err := Parse("f", text)
		if err != nil {
			return
		}
		c := stored(policy)
		for _, change := range config.Diff(config.Config{}, c) {
			if edit, err := change.Decl.Edit(change.Index, change.Value); err != nil || edit != change.Edit {
				t.Fatalf("%v is read back as %v: %v", change.Edit, edit, err)
			}
		}
		var first, second strings.Builder
		_ = Write(&first, settings.PathPolicy(c))
		again, _, err := Parse("written", first.String())
		_ = Write(&second, settings.PathPolicy(stored(again)))
		if err != nil || first.String() != second.String() || !config.Same(c, stored(again), settings.PolicyGroups.Decl, settings.PolicyLevels.Decl, settings.PolicyULPs.Decl) {
			t.Fatalf("%v: wrote\n%s\nand then\n%s", err, &first, &second)
		}
	})
}
