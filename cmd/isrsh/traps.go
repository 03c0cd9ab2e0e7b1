package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/snmp"
	"isrsh/internal/store/state"
	"isrsh/traps"
)

type listenFlags struct {
	json            bool
	community, user string
	keys            snmp.Keys
}

func newTrapsCommand(switchFlags *switchFlags) *cobra.Command {
	var f listenFlags
	listen := &cobra.Command{
		Use:   "listen ADDRESS",
		Short: "Print the SNMP notifications that arrive",
		Long: `Print the SNMP traps and informs that arrive at a UDP address, one a line, and acknowledge the informs.

ADDRESS is HOST:PORT. No host means loopback, and port 0 picks a free one.
It takes the community and the users stored in the state folder; with --community or --user, only those.`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return f.listen(command.Context(), switchFlags, args[0])
		},
	}
	flags := listen.Flags()
	flags.BoolVar(&f.json, "json", false, "print each as one line of JSON")
	flags.StringVar(&f.community, "community", "", "take v1 and v2c with the community `NAME`")
	flags.StringVar(&f.user, "user", "", "take v3 from the user `NAME`, with the switch's keys unless --auth-key is given")
	flags.StringVar(&f.keys.Hash, "auth", "", "the user's `HASH`: "+strings.Join(snmp.Hashes, ", ")+" (default sha256)")
	flags.StringVar(&f.keys.AuthKey, "auth-key", "", "the pass `PHRASE` that signs")
	flags.StringVar(&f.keys.Cipher, "priv", "", "the user's `CIPHER`: "+strings.Join(snmp.Ciphers, ", ")+" (default aes with --priv-key)")
	flags.StringVar(&f.keys.PrivKey, "priv-key", "", "the pass `PHRASE` that encrypts")

	command := &cobra.Command{
		Use: "traps", Short: "Receive SNMP notifications, or print the MIB", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("give traps listen ADDRESS, or traps mib") },
	}
	command.AddCommand(listen, &cobra.Command{
		Use: "mib", Short: "Print ISRSH-MIB", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Print(traps.MIB())
			return err
		},
	})
	return command
}

// storedCredentials reads the configuration of a switch that may be running.
func storedCredentials(switchFlags *switchFlags) (snmp.Credentials, error) {
	path, err := switchFlags.statePath()
	if err != nil {
		return snmp.Credentials{}, err
	}
	var folder *state.Folder
	if path != "" {
		folder = state.Peek(path)
	}
	store, err := config.Open(folder, time.Now)
	if err != nil {
		return snmp.Credentials{}, err
	}
	return settings.SNMPCredentials(store.Current)(), nil
}

func (f *listenFlags) credentials(switchFlags *switchFlags) (snmp.Credentials, error) {
	given, keys := snmp.Credentials{Community: f.community}, f.keys
	hasKeys := keys != snmp.Keys{}
	switch {
	case hasKeys && f.user == "":
		return given, errors.New("--auth, --auth-key, --priv and --priv-key need --user")
	case hasKeys:
		if keys.Cipher == "" && keys.PrivKey != "" {
			keys.Cipher = "aes"
		}
		keys.Hash, keys.Cipher = strings.ToLower(cmp.Or(keys.Hash, "sha256")), strings.ToLower(keys.Cipher)
		if err := keys.Check(); err != nil {
			return given, fmt.Errorf("--user: %w", err)
		}
		given.Users = map[string]*snmp.User{f.user: snmp.NewUser(f.user, keys)}
		return given, nil
	case f.user == "" && f.community != "":
		return given, nil
	}
	stored, err := storedCredentials(switchFlags)
	if err != nil || f.user == "" {
		return stored, err
	}
	if given.Users = map[string]*snmp.User{f.user: stored.Users[f.user]}; stored.Users[f.user] == nil {
		return given, fmt.Errorf("the switch has no SNMPv3 user %q; give --auth-key", f.user)
	}
	return given, nil
}

func (f *listenFlags) listen(ctx context.Context, switchFlags *switchFlags, address string) error {
	allowed, err := f.credentials(switchFlags)
	if err != nil {
		return err
	}
	conn, err := bindUDP(address, func() error {
		if f.community == "" && allowed.Community == settings.Community.Default {
			return fmt.Errorf("%w, or give --community", account.ErrFactoryCommunity)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("%s: %w", address, err)
	}
	fmt.Fprintln(os.Stderr, "listening trap-listen", conn.LocalAddr())
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stats snmp.Stats
	traps.Receiver{
		Engine: snmp.NewEngine(), Credentials: func() snmp.Credentials { return allowed }, Stats: &stats, Now: time.Now,
		Deliver: func(n traps.Notification) error {
			if failure := f.print(n); failure != nil {
				err = failure
				stop()
			}
			return err
		},
	}.Serve(ctx, conn)
	for outcome := range snmp.Outcomes {
		if count := stats[outcome].Load(); count > 0 {
			remark("%v: %d", outcome, count)
		}
	}
	return err
}

func (f *listenFlags) print(n traps.Notification) error {
	if f.json {
		return json.NewEncoder(os.Stdout).Encode(n)
	}
	_, err := fmt.Println(n.Time.Format(time.DateTime), n)
	return err
}
