package clusterping

import (
	"context"
	"errors"
	"net/netip"
	"strings"
	"testing"
	"testing/fstest"

	"isrsh/internal/testkit"
)

const sampleDatConf = `# one entry of each form
by-interface u2.0 nonthreadsafe default /usr/lib/libdapl/libdapl2.a(shr_64.o) IBM.1.1 "/dev/iba0 1 ib0" " "
by-name u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 "alpha-ib1 0" ""
by-address	u2.0 nonthreadsafe default /usr/lib/libdapl/libdapl2.a(shr_64.o) IBM.1.1 "/dev/roce0 1 10.0.0.3" " "
by-alias u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 "fast 0" "" # a second name of alpha-ib0
by-gid u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 "rxe0 0" ""
broken u2.0 nonthreadsafe
`

func sampleNetwork() network {
	hosts := map[string]string{
		"alpha-ib0": "10.0.0.1", "fast": "10.0.0.1", "alpha-ib1": "10.0.0.2", "alpha-ib1.example": "10.0.0.2",
		"alpha-en0": "10.0.0.3", "alpha-en1": "10.0.0.4", "alpha": "10.0.0.5", "beta-ib0": "10.0.0.9",
	}
	links := map[string]string{"10.0.0.1": "ib0", "10.0.0.2": "ib1", "10.0.0.3": "en0", "10.0.0.4": "en1", "10.0.0.5": "en9"}
	return network{
		lookUp: func(_ context.Context, name string) ([]netip.Addr, error) {
			if hosts[name] == "" {
				return nil, errors.New("no such host")
			}
			return []netip.Addr{netip.MustParseAddr(hosts[name])}, nil
		},
		interfaceOf: func(address netip.Addr) string { return links[address.String()] },
		class: fstest.MapFS{
			"net/ib0/device/infiniband/mlx4_0/node_type": {}, "net/ib0/dev_port": {Data: []byte("0\n")},
			"net/ib1/device/infiniband/mlx4_0/node_type": {}, "net/ib1/dev_port": {Data: []byte("1\n")},
			"infiniband/rxe0/ports/1/gid_attrs/ndevs/1": {Data: []byte("en1\n")},
		},
	}
}

// wantResolved takes a netname, an adapter's name, and the entry and address or a part of the error.
func wantResolved(t *testing.T, conf datConf, cases [][3]string) {
	t.Helper()
	for _, c := range cases {
		address, entry, err := sampleNetwork().resolve(t.Context(), conf, Adapter{"alpha", c[0], c[1]})
		got := entry.name + " " + address.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c[2]) {
			t.Errorf("%q gives %q, want %q", c[:2], got, c[2])
		}
	}
}

func TestEveryFormOfDatConfResolves(t *testing.T) {
	conf, err := readDatConf("dat.conf", strings.NewReader(sampleDatConf))
	if err != nil {
		t.Fatal(err)
	}
	wantResolved(t, conf, [][3]string{
		{"alpha-ib0", "", "by-interface 10.0.0.1"},
		{"alpha-ib1", "", "by-name 10.0.0.2"},
		{"alpha-ib1.example", "", "by-name 10.0.0.2"},
		{"alpha-en0", "by-address", "by-address 10.0.0.3"},
		{"alpha-ib0", "by-alias", "by-alias 10.0.0.1"},
		{"alpha-en1", "", "by-gid 10.0.0.4"},
		{"alpha", "", "dat.conf has no entry for netname alpha (10.0.0.5 on en9); 1 line(s) were skipped, first dat.conf:7"},
		{"alpha-ib0", "by-name", "dat.conf:3: adapter by-name is for alpha-ib1, not for netname alpha-ib0"},
		{"alpha-ib0", "other", "dat.conf has no adapter other"},
		{"beta-ib0", "", "netname beta-ib0 is [10.0.0.9], which no interface of this host has"},
		{"nowhere", "", "netname nowhere has no address: no such host"},
	})
}

func TestDebiansDatConfResolves(t *testing.T) {
	conf, err := loadDatConf(testkit.Corpus(t, "dat-conf/debian-dat.conf"))
	if err != nil || conf.bad != nil {
		t.Fatal(err, conf.bad)
	}
	wantResolved(t, conf, [][3]string{
		{"alpha-ib0", "", "ofa-v2-mlx4_0-1 10.0.0.1"},
		{"alpha-ib1", "", "ofa-v2-mlx4_0-2 10.0.0.2"},
		{"alpha-ib1", "ofa-v2-ib1", "ofa-v2-ib1 10.0.0.2"},
		{"alpha-ib1", "ofa-v2-mlx4_0-1u", "is for mlx4_0 port 1, not for netname alpha-ib1"},
		{"alpha", "", "has no entry for netname alpha"},
	})
}

func FuzzDatConf(f *testing.F) {
	f.Add(sampleDatConf)
	f.Fuzz(func(t *testing.T, text string) {
		conf, _ := readDatConf("f", strings.NewReader(text))
		address, entry, err := sampleNetwork().resolve(t.Context(), conf, Adapter{Host: "alpha", Netname: "alpha-ib0"})
		if err == nil && (address.String() != "10.0.0.1" || entry.name == "" || entry.target == "") {
			t.Fatalf("got %v and %+v", address, entry)
		}
	})
}
