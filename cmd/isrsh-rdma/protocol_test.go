package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func TestPayloadIsStockRpings(t *testing.T) {
	payload := make([]byte, 64)
	fillPayload(payload, 2)
	if want := "rdma-ping-2: CDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrst\x00"; string(payload) != want {
		t.Errorf("got %q", payload)
	}
	for _, size := range []int{1, 2, 13, 14, 65535} {
		payload := make([]byte, size)
		if fillPayload(payload, 57); bytes.IndexByte(payload, 0) != size-1 {
			t.Errorf("%d bytes: the first NUL is at %d", size, bytes.IndexByte(payload, 0))
		}
	}
}

func TestMismatchNamesTheByte(t *testing.T) {
	if got := fmt.Sprint(comparePayload([]byte("abc"), []byte("abd"))); got != "data mismatch: byte 2 came back as 0x64, not 0x63" {
		t.Error(got)
	}
}

func TestMissingLibraryIsNamed(t *testing.T) {
	if _, err := loadVerbs(t.TempDir() + "/librdmacm.so.1"); !strings.Contains(fmt.Sprint(err), "librdmacm or libibverbs is missing") {
		t.Error(err)
	}
}
