package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/testkit"
)

func TestOnlyALastingErrorEndsReceiving(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const signals = 100
		calls := 0
		a := &adapter{header: 64, library: &library{receive: func(int32, *byte, *int32, int32) int32 {
			if calls++; calls <= signals {
				time.Sleep(time.Second)
			}
			return -int32(syscall.EIO)
		}}}
		if err := a.receiveAll(io.Discard); !errors.Is(err, syscall.EIO) || calls != signals+19 {
			t.Errorf("it ended after %d calls with %v", calls, err)
		}
	})
}

func TestAnAnswerKeepsTheGlobalRouteHeader(t *testing.T) {
	gid := mad.NewGID(0xfe80<<48, 0x1122334455667788)
	route := append(append([]byte{1, 3, 0xff, 5}, gid[:]...), 0, 0x0a, 0xbc, 0xde)
	received, sent := make([]byte, 64+mad.Size), make([]byte, 64+mad.Size)
	copy(received[32:], route)
	var p mad.Packet
	readBuffer(received, 64, &p)
	if p.GID != gid || p.LocalGID != 3 || p.HopLimit != 0xff || p.TrafficClass != 5 || p.FlowLabel != 0xabcde {
		t.Fatalf("%+v", p)
	}
	p.Answer(0)
	if fillBuffer(sent, 64, &p); !bytes.Equal(sent[32:56], route) {
		t.Errorf("the answer has %x, want %x", sent[32:56], route)
	}
	received[32] = 0
	readBuffer(received, 64, &p)
	if fillBuffer(sent, 64, &p); !bytes.Equal(sent[32:56], make([]byte, 24)) {
		t.Errorf("a datagram without the header got %x", sent[32:56])
	}
}

func TestOffsetsMatchTheKernelsHeader(t *testing.T) {
	source := "#include <stddef.h>\n#include <rdma/ib_user_mad.h>\n"
	for field, offset := range map[string]int{
		"status": statusAt, "qpn": qpAt, "qkey": qkeyAt, "lid": lidAt, "sl": slAt, "grh_present": hasGRHAt, "gid_index": gidIndexAt,
		"hop_limit": hopLimitAt, "traffic_class": trafficClassAt, "gid": gidAt, "flow_label": flowLabelAt, "pkey_index": pkeyIndexAt,
	} {
		source += fmt.Sprintf("_Static_assert(offsetof(struct ib_user_mad_hdr, %s) == %d, \"\");\n", field, offset)
	}
	command := exec.CommandContext(t.Context(), testkit.Program(t, "cc"), "-fsyntax-only", "-xc", "-")
	command.Stdin = strings.NewReader(source)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
