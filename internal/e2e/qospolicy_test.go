package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// The fabric is fattree:4:2, whose hosts' port GUIDs stand here as @1 to @8.
const (
	policyPartitions = `Default=0x7fff, ipoib : ALL=full ;
blue=0x12, sl=6 : SELF=full, @1=full, @2=full, @5=full ;
red=0x13, sl=7 : SELF=full, @2=full, @3=full, @5=full, @6=full ;
`
	// ibsim keeps its own subnet timeout, which we read back and OpenSM does not.
	policyOptions    = "qos TRUE\nsubnet_timeout 31\nqos_sl2vl 0,1,2,3,4,5,6,7,0,1,2,3,4,5,15,7\n"
	policyOfAllKinds = `
qos-ulps
    default                          : 5  # loses to the level DEFAULT
    sdp, port-num 30000, 10000-20000 : 2
    sdp                              : 3
    rds, port-num 25000              : 4
    rds                              : 8
    iser, port-num 900               : 9
    iser                             : 10
    any, service-id 0x6234           : 11
    any, service-id 0x6235           : 14
    ipoib, pkey 0x8012               : 12
    any, pkey 0x13                   : 13
    srp, target-port-guid @4         : 1
    any, source-target-port-guid @1, @2 : 2
    any, target-port-guid @3         : 3
    any, source-port-guid @3         : 4
    ipoib                            : 15
end-qos-ulps

port-groups
    port-group
        name: Lustre Servers
        use: OSS, and MDS
        port-guid: @5-@5,
                   @6
    end-port-group
    port-group
        name: named
        port-name: "@name1/P1"
        port-name: @name2/P1
    end-port-group
    port-group
        name: tenants
        partition: blue
    end-port-group
    port-group
        name: reds
        pkey: 0x8013
    end-port-group
    port-group
        name: manager
        node-type: SELF
    end-port-group
    port-group
        name: switches
        node-type: SWITCH, ROUTER
    end-port-group
    port-group
        name: hosts
        node-type: CA
    end-port-group
end-port-groups

qos-setup
end-qos-setup

qos-levels
    qos-level
        name: default
        sl: 0
        packet-life: 17
    end-qos-level
    qos-level
        name: Bulk
        sl: 1
        mtu-limit: 3
        rate-limit: 5
        packet-life: 12
    end-qos-level
    qos-level
        name: RedOnly
        sl: 6
        pkey: 0x13
        rate-limit: 2
    end-qos-level
    qos-level
        name: Roomy
        sl: 9
        mtu-limit: 5
        rate-limit: 18
    end-qos-level
    qos-level
        name: Dropped
        sl: 14
    end-qos-level
end-qos-levels

qos-match-rules
    qos-match-rule
        use: Lustre
        destination: Lustre Servers
        service-id: 0x10603db
        qos-level-name: Bulk
    end-qos-match-rule
    qos-match-rule
        qos-class: 7-9, 11
        source: named
        qos-level-name: Bulk
    end-qos-match-rule
    qos-match-rule
        qos-class: 1
        source: tenants
        destination: reds, manager
        qos-level-name: RedOnly
    end-qos-match-rule
    qos-match-rule
        qos-class: 2
        source: hosts
        destination: switches
        qos-level-name: Roomy
    end-qos-match-rule
    qos-match-rule
        qos-class: 3
        pkey: 0x12-0x13
        qos-level-name: Roomy
    end-qos-match-rule
    qos-match-rule
        qos-class: 4
        source: reds
        qos-level-name: Dropped
    end-qos-match-rule
end-qos-match-rules
`
)

var (
	policyQueries = []string{
		"", "--pkey 0xffff", "--pkey 0x8012", "--pkey 0x8013", "--sl 1", "--sl 3 -r 1", "-Q 8", "-Q 10", "-Q 1", "-Q 1 --pkey 0xffff", "-Q 1 --pkey 0xffff -r 1",
		"-Q 2", "-Q 3", "-Q 3 --pkey 0x8012", "-Q 4", "-Q 8 -M 0x84", "-Q 8 -M 0x82", "-Q 8 -R 0x83",
		"--service_id 0x10603db", "--service_id 0x17530", "--service_id 0x13000", "--service_id 0x10050", "--service_id 0x10661a8", "--service_id 0x10648ca",
		"--service_id 0x1060384", "--service_id 0x1060cbc", "--service_id 0x6234", "--service_id 0x6235",
	}
	pathTerms = regexp.MustCompile(`(?m)^\s*(num_path_revers|pkey|sl|mtu|rate|pkt_life)\.+(\w+)$`)
)

func termsIn(records string) (terms string) {
	for _, m := range pathTerms.FindAllStringSubmatch(records, -1) {
		terms += " " + m[1] + "=" + m[2]
	}
	// OpenSM gives a level's P_Key without the bit of full membership.
	return strings.ReplaceAll(terms, "pkey=0x13", "pkey=0x8013")
}

// TestPathsFollowThePolicyAsOpenSMsDo also gives OpenSM the file that we export.
func TestPathsFollowThePolicyAsOpenSMsDo(t *testing.T) {
	t.Parallel()
	// OpenSM takes a switch's own port on ibsim to run at SDR, so all do.
	dump := strings.ReplaceAll(isrsh(t, "--fabric=fattree:4:2", "-c", "enable; utilities ibnetdiscover"), "HDR", "SDR")
	hosts := regexp.MustCompile(`(?m)^Ca.*# "(.*)"\n\[1\]\((\w+)\).*# lid (\d+)`).FindAllStringSubmatch(dump, -1)
	slices.SortFunc(hosts, func(a, b []string) int { return strings.Compare(a[1], b[1]) })
	var pairs []string
	lids := []string{"1", "4"} // of a switch, and of the one with the manager
	for i, host := range hosts[:6] {
		pairs, lids = append(pairs, fmt.Sprint("@", i+1), "0x"+host[2], fmt.Sprint("@name", i+1), host[1]), append(lids, host[3])
	}
	fill := strings.NewReplacer(pairs...).Replace
	partitions, options := writeFile(t, "partitions.conf", fill(policyPartitions)), writeFile(t, "opensm.conf", policyOptions)
	policy, exported := writeFile(t, "qos-policy.conf", fill(policyOfAllKinds)), filepath.Join(t.TempDir(), "exported.conf")
	var queries []string
	for _, from := range slices.Concat(lids[2:5], lids[6:7]) {
		for _, to := range slices.DeleteFunc(slices.Clone(lids[:7]), func(lid string) bool { return lid == from }) {
			for _, flags := range policyQueries {
				queries = append(queries, fmt.Sprintf("saquery -p --smkey 1 --slid %s --dlid %s %s", from, to, flags))
			}
		}
	}
	batch := writeFile(t, "queries", "enable\nutilities\n"+strings.Join(queries, "\n"))
	sim := startIbsim(t, writeFile(t, "fabric.txt", dump))
	fabric := "--fabric=ibsim:" + string(sim.simulator)
	ask := func() (answers []string) {
		for _, answer := range strings.Split(isrsh(t, fabric, "--sm=disable", "--echo", "-f", batch), "saquery -p")[1:] {
			answers = append(answers, termsIn(answer))
		}
		return append(answers, termsIn(sim.run(t, fmt.Sprintf("saquery -p --slid %s --dlid %s --service_id 0x10603db", hosts[0][3], hosts[4][3]))))
	}
	askOpenSM := func(file string) []string {
		opensm := startDaemon(t, sim.command(t, "opensm", "-f", "stdout", "-d2", "-F", options, "-P", partitions, "-Y", file))
		defer opensm.stop(os.Kill)
		opensm.await(t, "SUBNET UP")
		if log := opensm.output.String(); strings.Contains(log, "ERR AC") {
			t.Fatalf("OpenSM does not take %s:\n%s", file, log)
		}
		return ask()
	}

	theirs := askOpenSM(policy)
	s := serve(t, t.TempDir(), fabric, "--attach=leaf04")
	s.run(fmt.Sprintf("config; sm opensm-conf import %s; partition import %s; qos policy import %s; qos policy export %s", options, partitions, policy, exported))
	ours := ask()
	s.stop(syscall.SIGTERM)
	again := askOpenSM(exported)

	queries = append(queries, "the stock saquery")
	if len(theirs) != len(queries) {
		t.Fatalf("%d answers to %d queries", len(theirs), len(queries))
	}
	differences := 0
	for i, query := range queries {
		if ours[i] != theirs[i] || again[i] != theirs[i] {
			if differences++; differences < 10 {
				t.Errorf("%s\nours:      %s\nOpenSM's:  %s\nexported:  %s", query, ours[i], theirs[i], again[i])
			}
		}
	}
	// The two must not agree just by both ignoring the policy.
	wantAll(t, ours[len(ours)-1], "sl=0x1 mtu=0x83 rate=0x85 pkt_life=0x8C")
	for sl := range 16 {
		if given := strings.Contains(strings.Join(ours, ""), fmt.Sprintf(" sl=0x%X ", sl)); given != (sl != 5 && sl != 7 && sl != 14) {
			t.Errorf("that some path has SL %d is %v", sl, given)
		}
	}
}
