package image

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strings"

	"isrsh/internal/update/ftp"
)

// Request says which image to fetch.
type Request struct {
	Server ftp.Server
	// Path is a file, or a folder whose newest acceptable image is meant.
	Path   string
	Accept func(Header) error
	// Watch returns a writer that is shown the bytes as they arrive. Size is -1 if it is not known.
	Watch func(name string, size int64) io.Writer
}

// fetch copies an image to w, and checks it on the way.
func (r Request) fetch(ctx context.Context, w io.Writer) (fetched Image, name string, err error) {
	isFolder, err := r.Server.IsFolder(ctx, r.Path)
	if name = r.Path; isFolder {
		name, err = r.newest(ctx)
	}
	if err != nil {
		return fetched, name, err
	}
	err = r.Server.Get(ctx, name, maxFile, func(in io.Reader, size int64) error {
		watcher := r.Watch(path.Base(name), size)
		if fetched, err = Read(io.TeeReader(in, io.MultiWriter(w, watcher)), r.Accept); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
	return fetched, name, err
}

var errSeenEnough = errors.New("the header is all that is needed")

// newest goes by headers, since a file's name says nothing for sure.
func (r Request) newest(ctx context.Context) (best string, err error) {
	const maxFiles, maxReasons = 256, 5
	names, err := r.Server.List(ctx, r.Path)
	if err != nil {
		return "", err
	}
	if len(names) > maxFiles {
		return "", fmt.Errorf("the folder %s has %d entries, and only %d are searched: name the image", r.Path, len(names), maxFiles)
	}
	var newest Header
	var reasons strings.Builder
	for _, name := range names {
		var h Header
		unfit := errNoImage
		err := r.Server.Get(ctx, path.Join(r.Path, name), math.MaxInt64, func(in io.Reader, _ int64) error {
			if h, unfit = readHeader(bufio.NewReaderSize(in, longestLine), io.Discard); unfit == nil {
				unfit = r.Accept(h)
			}
			return errSeenEnough
		})
		switch {
		case !errors.Is(err, errSeenEnough) && !errors.Is(err, ftp.ErrUnavailable):
			return "", err
		case unfit == nil && (best == "" || compare(h, newest) > 0):
			best, newest = path.Join(r.Path, name), h
		case unfit != nil && !errors.Is(unfit, errNoImage) && strings.Count(reasons.String(), "\n") < maxReasons:
			fmt.Fprintf(&reasons, "\n  %s: %v", name, unfit)
		}
	}
	if best == "" {
		return "", fmt.Errorf("the folder %s has no image that fits%s", r.Path, reasons.String())
	}
	return best, nil
}
