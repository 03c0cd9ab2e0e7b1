// Package ftp moves files to and from an FTP server, plain or with
// explicit TLS. A transfer never hangs, and never passes for complete when it is not.
package ftp

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// Server is an FTP server and the way in. Each of its methods logs in anew.
type Server struct {
	// Address is HOST:PORT.
	Address            string
	username, password string
	secure             bool
	fingerprint        string
	// timeout is how long the server may stay silent.
	timeout time.Duration
}

// ServerOf returns the configured server.
func ServerOf(c config.Config) (Server, error) {
	s := Server{settings.FTPServer.Get(c), settings.FTPUsername.Get(c), settings.FTPPassword.Get(c),
		settings.FTPTLS.Get(c), settings.FTPFingerprint.Get(c), time.Duration(settings.FTPTimeout.Get(c)) * time.Second}
	if s.Address == "" {
		return Server{}, errors.New(`no FTP server is set: give "config ftp server HOST[:PORT]", and there "username NAME" and "password TEXT"`)
	}
	return s, nil
}

// IsFolder reports whether a path is a folder on the server.
func (s Server) IsFolder(ctx context.Context, name string) (is bool, err error) {
	err = s.session(ctx, name, func(c *connection) error {
		err := c.ChangeDir(name)
		if is = err == nil; is || refused(err) {
			return nil
		}
		return c.failed(name, err)
	})
	return is, err
}

// List returns the names in a folder, sorted and without the folder's own.
func (s Server) List(ctx context.Context, folder string) (names []string, err error) {
	const longestListing = 4 << 20
	err = s.session(ctx, folder, func(c *connection) error {
		// NLST would take the folder's name for a pattern or for flags.
		if err := c.ChangeDir(folder); err != nil {
			return c.failed(folder, err)
		}
		c.dataBudget = longestListing
		// Some servers refuse to list an empty folder.
		if names, err = c.NameList(""); err != nil && !refused(err) {
			return c.failed(fmt.Sprintf("listing %s", folder), err)
		}
		return nil
	})
	for i, name := range names {
		names[i] = path.Base(name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return checkPath(name) != nil }), err
}
