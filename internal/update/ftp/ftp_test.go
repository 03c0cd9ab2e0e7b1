package ftp

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// checkError wants no error for "", and else one with that text in it.
func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("the error is %v, want %q", err, want)
	}
}

func fetch(ctx context.Context, s Server, name string, limit int64) (content string, size int64, err error) {
	err = s.Get(ctx, name, limit, func(r io.Reader, told int64) error {
		data, err := io.ReadAll(r)
		content, size = string(data), told
		return err
	})
	return content, size, err
}

func write(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

type replies = map[string]string

func TestGet(t *testing.T) {
	for name, c := range map[string]struct {
		replies     replies
		limit, size int64
		err         string
	}{
		"at the limit":           {limit: 10, size: 10},
		"size untold":            {replies: replies{"SIZE": "502 no"}, limit: 10, size: -1},
		"too large":              {limit: 9, err: "it has 10 bytes, and the limit is 9"},
		"too large, size untold": {replies: replies{"SIZE": "502 no"}, limit: 9, err: "too large: the limit is 9 bytes"},
		"shorter than told":      {replies: replies{"SIZE": "213 11"}, limit: 99, err: "after 10 bytes: the server reports it complete, but gave its size as 11"},
		"aborted":                {replies: replies{"done": "426 aborted"}, limit: 99, err: "the transfer was cut (426 aborted)"},
		"hung up":                {replies: replies{"SIZE": hangUp}, limit: 99, err: "cannot learn the size of image: the connection was cut"},
		"escape codes in reply":  {replies: replies{"RETR": "451 a\x1b[2Jb"}, limit: 99, err: "451 a [2Jb"},
		"malformed PASV":         {replies: replies{"EPSV": "502 no", "PASV": "227 )127,0,0,1("}, limit: 99, err: "its reply to PASV is malformed"},
		"endless reply":          {replies: replies{"SIZE": strings.Repeat("213-"+strings.Repeat("x", 1<<10)+"\r\n", 1100)}, limit: 99, err: "its answer has no end"},
	} {
		t.Run(name, func(t *testing.T) {
			f := &fake{files: map[string]string{"image": "0123456789"}, replies: c.replies}
			content, size, err := fetch(t.Context(), f.start(t), "image", c.limit)
			checkError(t, err, c.err)
			if c.err == "" && (content != "0123456789" || size != c.size) {
				t.Errorf("got %q with size %d, want all ten digits and %d", content, size, c.size)
			}
			if errors.Is(err, ErrUnavailable) {
				t.Errorf("%v passes for a missing file", err)
			}
		})
	}
}

func TestGetOfMissingFile(t *testing.T) {
	if _, _, err := fetch(t.Context(), new(fake).start(t), "image", 99); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v, want ErrUnavailable", err)
	}
}

func TestGetReportsACutWhateverTheReaderDid(t *testing.T) {
	for name, use := range map[string]func(io.Reader, int64) error{
		"read nothing": func(io.Reader, int64) error { return nil },
		"blamed the file": func(r io.Reader, _ int64) error {
			_, _ = io.ReadAll(r)
			return errors.New("bad checksum")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := &fake{files: map[string]string{"image": "01234"}, replies: replies{"done": "426 aborted"}}
			checkError(t, f.start(t).Get(t.Context(), "image", 99, use), "the transfer was cut")
		})
	}
}

func TestPutLeavesTheNewCopyOrTheOld(t *testing.T) {
	large := strings.Repeat("new", 50_000)
	for name, c := range map[string]struct {
		replies     replies
		noOverwrite bool
		fill        func(io.Writer) error
		want, err   string
	}{
		"larger than the buffer": {fill: write(large), want: large},
		"empty":                  {fill: write(""), want: ""},
		"size untold":            {replies: replies{"SIZE": "502 no"}, fill: write("new"), want: "new"},
		"no rename over a file":  {noOverwrite: true, fill: write("new"), want: "new"},
		"no rename at all":       {replies: replies{"RNTO": "553 no"}, fill: write("new"), want: "old", err: "cannot rename backup to backup.1: 553 no; no file was changed"},
		"refused":                {replies: replies{"STOR": "553 read-only"}, fill: write(large), want: "old", err: "cannot store backup: 553 read-only"},
		"disk full":              {replies: replies{"done": "552 full"}, fill: write("new"), want: "old", err: "cannot store backup: 552 full"},
		"stored short":           {replies: replies{"SIZE": "213 2"}, fill: write("new"), want: "old", err: "has 2 of 3 bytes"},
		"fill fails":             {fill: func(w io.Writer) error { return errors.Join(write(large)(w), errors.New("no more")) }, want: "old", err: "no more"},
	} {
		t.Run(name, func(t *testing.T) {
			f := &fake{files: map[string]string{"backup": "old"}, replies: c.replies, noOverwrite: c.noOverwrite}
			_, err := f.start(t).Put(t.Context(), "backup", c.fill)
			checkError(t, err, c.err)
			files := f.stored()
			if got, exists := files["backup"]; !exists || got != c.want {
				t.Errorf("the file holds %.20q, want %.20q", got, c.want)
			}
			// The draft of a failure goes only if that takes under two seconds, which a test cannot count on.
			if c.err == "" && (len(files) != 2 || files["backup.1"] != "old") {
				t.Errorf("the server has %q", slices.Sorted(maps.Keys(files)))
			}
		})
	}
}

func TestPutKeepsEarlierCopies(t *testing.T) {
	// A row has the content of NAME, NAME.1 and so on, a letter for each, and a dash for no file.
	for name, c := range map[string]struct {
		replies       replies
		refusesDrafts bool
		before, after string
		want          Replaced
		err           string
	}{
		"nothing there":    {before: "-b", after: "Nb"},
		"one":              {before: "a", after: "Na", want: Replaced{Kept: "f.1"}},
		"up to a gap":      {before: "ab-d", after: "Nabd", want: Replaced{Kept: "f.1", Moved: 1}},
		"size untold":      {replies: replies{"SIZE": "502 no"}, before: "abc", after: "Nabc", want: Replaced{Kept: "f.1", Moved: 2}},
		"size forbidden":   {replies: replies{"SIZE": "550 no"}, before: "ab", after: "Nab", want: Replaced{Kept: "f.1", Moved: 1}},
		"the last number":  {before: "abcdefghi", after: "Nabcdefghi", want: Replaced{Kept: "f.1", Moved: 8}},
		"no number left":   {before: "abcdefghijk", after: "Nabcdefghik", want: Replaced{Kept: "f.1", Moved: 8, Dropped: "f.9"}},
		"no rename":        {replies: replies{"RNFR": "550 no"}, before: "ab", after: "ab", err: "no file was changed"},
		"nor a size":       {replies: replies{"RNFR": "550 no", "SIZE": "502 no"}, before: "ab", after: "ab", err: "no file was changed"},
		"last one refused": {refusesDrafts: true, before: "abcdefghij", after: "abcdefghij", err: "cannot rename the new copy to f"},
	} {
		t.Run(name, func(t *testing.T) {
			filesOf := func(row string) map[string]string {
				files := map[string]string{}
				for i, letter := range row {
					if letter != '-' {
						files[strings.TrimSuffix(fmt.Sprint("f.", i), ".0")] = string(letter)
					}
				}
				return files
			}
			f := &fake{files: filesOf(c.before), replies: c.replies, refusesDrafts: c.refusesDrafts}
			got, err := f.start(t).Put(t.Context(), "f", write("N"))
			checkError(t, err, c.err)
			files := f.stored()
			maps.DeleteFunc(files, func(name, _ string) bool { return err != nil && strings.HasSuffix(name, ".part") })
			if got != c.want || !maps.Equal(files, filesOf(c.after)) {
				t.Errorf("got %+v and %v", got, files)
			}
		})
	}
}

func TestList(t *testing.T) {
	files := map[string]string{"pub/b": "", "pub/a": "", "pub/c d": "", "pub/e\x1b[2J": "", "other/x": ""}
	for name, c := range map[string]struct {
		folder  string
		replies replies
		want    []string
		err     string
	}{
		"sorted, bare and printable": {folder: "pub", want: []string{"a", "b", "c d"}},
		"refused for being empty":    {folder: "pub", replies: replies{"NLST": "550 no files found"}},
		"missing":                    {folder: "nowhere", err: "nowhere: 550 no such folder"},
		"hung up":                    {folder: "pub", replies: replies{"NLST": hangUp}, err: "listing pub: the connection was cut"},
	} {
		t.Run(name, func(t *testing.T) {
			f := &fake{files: files, replies: c.replies}
			names, err := f.start(t).List(t.Context(), c.folder)
			checkError(t, err, c.err)
			if !slices.Equal(names, c.want) {
				t.Errorf("got %q, want %q", names, c.want)
			}
		})
	}
}

func TestIsFolder(t *testing.T) {
	s := (&fake{files: map[string]string{"pub/a": ""}}).start(t)
	for name, want := range map[string]bool{"pub": true, "pub/a": false, "nowhere": false} {
		if got, err := s.IsFolder(t.Context(), name); got != want || err != nil {
			t.Errorf("%s: got %t, %v, want %t", name, got, err, want)
		}
	}
	for _, name := range []string{"", " ", "a\r\nDELE b", "a\x00", "a\xff"} {
		_, err := s.IsFolder(t.Context(), name)
		checkError(t, err, "is no path on an FTP server")
	}
}

func TestRefusedLoginHidesThePassword(t *testing.T) {
	s := new(fake).start(t)
	s.password = "mistyped"
	_, err := s.IsFolder(t.Context(), "pub")
	checkError(t, err, "cannot log in as ops: 530 refused: PASS ****")
}

func TestSilentServer(t *testing.T) {
	s := (&fake{replies: replies{"CWD": staySilent}}).start(t)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := s.IsFolder(ctx, "pub"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}

	near, far := net.Pipe()
	defer far.Close()
	s.timeout = time.Nanosecond
	_, err := (&watched{near, s.timeout, 1}).Read(make([]byte, 1))
	checkError(t, (&connection{server: s, ctx: t.Context()}).failed("reading", err), "stalled: no answer for 1ns")
}

func selfSigned(t *testing.T) (_ *tls.Config, fingerprint string) {
	t.Helper()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}, fmt.Sprintf("%x", sha256.Sum256(der))
}

func TestTLS(t *testing.T) {
	offered, fingerprint := selfSigned(t)
	for name, c := range map[string]struct {
		tls              *tls.Config
		fingerprint, err string
	}{
		"pinned":         {offered, fingerprint, ""},
		"another pinned": {offered, strings.Repeat("0", 64), "it is not the one whose fingerprint is set"},
		"unknown signer": {offered, "", `give "config ftp fingerprint ` + fingerprint + `"`},
		"not offered":    {nil, "", "cannot start TLS: 502"},
	} {
		t.Run(name, func(t *testing.T) {
			s := (&fake{files: map[string]string{}, tls: c.tls}).start(t)
			s.secure, s.fingerprint = true, c.fingerprint
			_, err := s.Put(t.Context(), "backup", write("settings"))
			checkError(t, err, c.err)
			content, _, err := fetch(t.Context(), s, "backup", 99)
			checkError(t, err, c.err)
			if c.err == "" && content != "settings" {
				t.Errorf("got %q back", content)
			}
		})
	}
}

func TestServerOf(t *testing.T) {
	_, err := ServerOf(config.Config{})
	checkError(t, err, "no FTP server is set")
	got, err := ServerOf(config.Config{}.With(
		config.Edit{Decl: settings.FTPServer.Decl, Value: "files.example:21"},
		config.Edit{Decl: settings.FTPPassword.Decl, Value: "s3cret"},
		config.Edit{Decl: settings.FTPTLS.Decl, Value: "enable"}))
	want := Server{Address: "files.example:21", username: "anonymous", password: "s3cret", secure: true, timeout: 30 * time.Second}
	if got != want || err != nil {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
}
