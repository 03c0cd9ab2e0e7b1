package image

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// An image is a line of magic and format, a line of JSON, the payload, and the SHA-256 of all that.
const (
	magic       = "ISRSH-IMAGE "
	format      = 1
	longestLine = 4096
	// maxFile is the size of the largest image.
	maxFile = MaxPayload + 2*longestLine + sha256.Size
)

// Image is one that has passed its check.
type Image struct {
	Header
	SHA256 string `json:"sha256" toml:"sha256,omitempty"`
}

// Write makes an image whose payload is the first h.Size bytes of a reader.
func Write(w io.Writer, h Header, payload io.Reader) (Image, error) {
	if err := h.Check(); err != nil {
		return Image{}, err
	}
	line, err := json.Marshal(h)
	if err != nil {
		return Image{}, err
	}
	hash := sha256.New()
	both := io.MultiWriter(w, hash)
	if _, err := fmt.Fprintf(both, "%s%d\n%s\n", magic, format, line); err != nil {
		return Image{}, err
	}
	if n, err := io.CopyN(both, payload, h.Size); errors.Is(err, io.EOF) {
		return Image{}, fmt.Errorf("the payload ends after %d of %d bytes", n, h.Size)
	} else if err != nil {
		return Image{}, err
	}
	sum := hash.Sum(nil)
	_, err = w.Write(sum)
	return Image{h, hex.EncodeToString(sum)}, err
}

// Read checks a whole image. Accept, unless nil, may refuse it before its payload is read.
func Read(r io.Reader, accept func(Header) error) (Image, error) {
	in, hash := bufio.NewReaderSize(r, longestLine), sha256.New()
	h, err := readHeader(in, hash)
	if err == nil && accept != nil {
		err = accept(h)
	}
	if err != nil {
		return Image{}, err
	}
	var stated [sha256.Size]byte
	n, err := io.CopyN(hash, in, h.Size)
	if err == nil {
		var more int
		more, err = io.ReadFull(in, stated[:])
		n += int64(more)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Image{}, fmt.Errorf("the image is truncated: its size is short by %d bytes", h.Size+sha256.Size-n)
	} else if err != nil {
		return Image{}, err
	}
	switch _, err := in.ReadByte(); {
	case err == nil:
		return Image{}, errors.New("the image is damaged: it goes on past the size in its header")
	case !errors.Is(err, io.EOF):
		return Image{}, err
	case !bytes.Equal(hash.Sum(nil), stated[:]):
		return Image{}, errors.New("the image is damaged: its SHA-256 checksum does not match")
	}
	return Image{h, hex.EncodeToString(stated[:])}, nil
}

var errNoImage = errors.New(`that is no image: it does not start with "ISRSH-IMAGE"; images come from "isrsh image build"`)

func readHeader(in *bufio.Reader, hash io.Writer) (h Header, err error) {
	// A line that is cut or too long comes back empty.
	readLine := func() ([]byte, error) {
		line, err := in.ReadSlice('\n')
		if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
			return nil, nil
		}
		_, _ = hash.Write(line) // a hash never fails
		return bytes.TrimSuffix(line, []byte("\n")), err
	}
	line, err := readLine()
	if err != nil {
		return h, err
	}
	digits, isImage := bytes.CutPrefix(line, []byte(magic))
	switch version, _ := strconv.Atoi(string(digits)); {
	case !isImage:
		return h, errNoImage
	case bytes.HasSuffix(digits, []byte("\r")):
		return h, errors.New("the image is damaged: it was copied as text, not in binary mode")
	case version > format:
		return h, fmt.Errorf("the image has format %d, from a newer isrsh; this one reads up to format %d", version, format)
	case version != format:
		return h, errors.New("the image is damaged: its first line names no format")
	}
	if line, err = readLine(); err != nil {
		return h, err
	}
	if json.Unmarshal(line, &h) != nil {
		return h, errors.New("the image is damaged: its header is truncated or unreadable")
	}
	if err := h.Check(); err != nil {
		return h, fmt.Errorf("the image's header is not valid: %w", err)
	}
	return h, nil
}
