package settings

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"isrsh/internal/config"
)

// ftp declares a setting of the form "NAME VALUE", as the real switch's ftp mode has them.
func ftp(name, initial, help string) config.Decl {
	return config.Decl{Key: "ftp." + name, Scope: config.Own, Mode: "ftp", Label: name, Default: initial, Help: help,
		Spell: func(_, value string) []string { return []string{name, value} }}
}

// removable lets "" take a setting away.
func removable(kind config.Kind[string]) config.Kind[string] {
	parse := kind.Parse
	kind.Range += `; "" for none`
	kind.Parse = func(text string) (string, error) {
		if text == "" {
			return "", nil
		}
		return parse(text)
	}
	return kind
}

// fingerprint also takes the colons and capitals that openssl prints.
var fingerprint = config.Kind[string]{Placeholder: "SHA256", Range: "64 hex digits", Format: func(digits string) string { return digits },
	Parse: func(text string) (string, error) {
		sum, err := hex.DecodeString(strings.ReplaceAll(text, ":", ""))
		if err != nil || len(sum) != sha256.Size {
			return "", errors.New("a certificate's SHA-256 fingerprint is 64 hex digits, with or without colons")
		}
		return hex.EncodeToString(sum), nil
	}}

// The FTP server that has the images and takes the backups.
var (
	FTPServer   = config.NewSetting(ftp("server", "", "The FTP server for updates and backups"), removable(Server(21)))
	FTPUsername = config.NewSetting(ftp("username", "anonymous", "The account on the FTP server"), config.Text("NAME", 255, nil))
	FTPPassword = config.NewSetting(secret(ftp("password", "", "The password of that account")), removable(config.Text("TEXT", 255, nil)))
	FTPTLS      = config.NewSetting(ftp("tls", "disable", "Whether to demand explicit TLS, for commands and for data"), config.Toggle())

	FTPFingerprint = config.NewSetting(ftp("fingerprint", "", "Trust only this certificate, whoever signed it"), removable(fingerprint))

	FTPTimeout = config.NewSetting(ftp("timeout", "30", "Seconds of silence after which a transfer is given up"), config.Int("SECONDS", 1, 3600))
)
