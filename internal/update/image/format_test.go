package image

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"isrsh/internal/ib/chassis"
)

var sample = Header{Kind: Firmware, Model: "9288", Version: "1.2.0", Build: 1, Date: time.Unix(0, 0).UTC(), Size: 5}

func built(tb testing.TB) []byte {
	tb.Helper()
	var file bytes.Buffer
	if _, err := Write(&file, sample, strings.NewReader("hello")); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

func TestTheFormatIsAsDocumented(t *testing.T) {
	const body = "ISRSH-IMAGE 1\n" + `{"kind":"firmware","model":"9288","version":"1.2.0","build":1,"date":"1970-01-01T00:00:00Z","size":5}` + "\nhello"
	sum := sha256.Sum256([]byte(body))
	if file := built(t); string(file) != body+string(sum[:]) {
		t.Errorf("%q", file)
	}
	if got, err := Read(bytes.NewReader(built(t)), nil); err != nil || got != (Image{sample, fmt.Sprintf("%x", sum)}) {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestEveryCutAndEveryFlippedBitIsFound(t *testing.T) {
	file := built(t)
	for bit := range 8 * len(file) {
		flipped := bytes.Clone(file)
		flipped[bit/8] ^= 1 << (bit % 8)
		for _, damaged := range [][]byte{flipped, file[:bit/8]} {
			if _, err := Read(bytes.NewReader(damaged), nil); err == nil {
				t.Fatalf("%q passes", damaged)
			}
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	file := string(built(t))
	for cause, text := range map[string]string{
		"no image": "PK\x03\x04", "newer isrsh": "ISRSH-IMAGE 2\n", "binary mode": strings.ReplaceAll(file, "\n", "\r\n"), "goes on past": file + "x",
		"too large": strings.Replace(file, `"size":5`, `"size":999999999`, 1), "0 to 255": strings.Replace(file, "1.2.0", "1.256.0", 1),
	} {
		if _, err := Read(strings.NewReader(text), nil); !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

func TestOnlyADDRImageIsChoosy(t *testing.T) {
	ddr := sample
	ddr.Model = "9288D"
	if sample.Fits(Firmware, chassis.Model{Number: 9288, DDR: true}) != nil || ddr.Fits(Firmware, chassis.Model{Number: 9288}) == nil {
		t.Error("an SDR image fits both, and a DDR image only DDR")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(built(f))
	f.Fuzz(func(t *testing.T, file []byte) {
		h, err := readHeader(bufio.NewReaderSize(bytes.NewReader(file), longestLine), io.Discard)
		if err == nil && h.Size < 1<<16 {
			var again bytes.Buffer
			written, _ := Write(&again, h, bytes.NewReader(make([]byte, h.Size)))
			if read, err := Read(&again, nil); err != nil || read.SHA256 != written.SHA256 {
				t.Errorf("%+v does not survive writing: %v", h, err)
			}
		}
		if found, err := Read(bytes.NewReader(file), nil); err == nil && found.SHA256 != fmt.Sprintf("%x", sha256.Sum256(file[:len(file)-sha256.Size])) {
			t.Error("it passes with a wrong checksum")
		}
	})
}
