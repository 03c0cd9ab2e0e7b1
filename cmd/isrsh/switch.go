package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"isrsh/internal/config"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/port/dial"
	"isrsh/internal/store/files"
	"isrsh/internal/store/state"
	"isrsh/internal/text/textfile"
	"isrsh/internal/update/task"
)

// switchFlags say which switch to start.
type switchFlags struct {
	model, fabric, attach, sm, state, nameMap string
	noPolls                                   bool
	// settings are those that a switch without a state folder starts with.
	settings []config.Edit
}

func (f *switchFlags) declare(command *cobra.Command) {
	flags := command.PersistentFlags()
	flags.StringVar(&f.model, "model", "", "emulate this `MODEL`: 9024, 9096 or 9288, with D after it for DDR (default 9288)")
	flags.StringVar(&f.fabric, "fabric", "", "the `FABRIC`: a topology file (- is standard input), the folder of a capture or of ibdiagnet2, fattree:RADIX:LEVELS, ibsim:NAME or umad:[DEVICE[:PORT]]")
	flags.StringVar(&f.attach, "attach", "", "the `NODE` at which management sits (default the first Voltaire switch, else the first switch)")
	flags.StringVar(&f.sm, "sm", "", "the subnet manager's `MODE` at the start: enable or disable (default as stored)")
	flags.StringVar(&f.state, "state", "", "store everything in `DIR` (default $XDG_STATE_HOME/isrsh; with --fabric or --model, nowhere)")
	flags.StringVar(&f.nameMap, "node-name-map", "", "take names for GUIDs from `FILE`, as infiniband-diags does")
	command.MarkFlagsMutuallyExclusive("model", "fabric")
}

// statePath returns the state folder, or "" if nothing is to be stored.
func (f *switchFlags) statePath() (string, error) {
	if f.state != "" || f.model != "" || f.fabric != "" {
		return f.state, nil
	}
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "isrsh"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("there is no place for the state folder (%w); give --state", err)
	}
	return filepath.Join(home, ".local", "state", "isrsh"), nil
}

// options reads all that the flags name. It comes before the state folder is made, so that bad input leaves none.
func (f *switchFlags) options() (options device.Options, err error) {
	options.Attach, options.NoPolls, options.Settings = f.attach, f.noPolls, f.settings
	if f.sm != "" {
		enabled, err := config.Toggle().Parse(f.sm)
		if err != nil {
			return options, fmt.Errorf("--sm: %w", err)
		}
		options.SMMode = &enabled
	}
	if options.NodeNames, err = f.readNameMap(); err != nil {
		return options, err
	}
	if options.External, err = dial.ParseSpec(f.fabric); options.External != "" {
		return options, err
	}
	if options.Source, err = f.source(); options.Source != nil && err == nil {
		warnOf(options.Source.Warnings)
	}
	return options, err
}

func (f *switchFlags) source() (*emulator.Source, error) {
	switch {
	case f.model != "":
		model, err := chassis.ParseModel(f.model)
		if err != nil {
			return nil, fmt.Errorf("--model: %w", err)
		}
		return emulator.FromModel(model), nil
	case f.fabric == "-":
		return emulator.FromReader("standard input", os.Stdin)
	case f.fabric != "":
		return emulator.Find(f.fabric, files.Local(""))
	default:
		return nil, nil
	}
}

func (f *switchFlags) readNameMap() (map[mad.GUID]string, error) {
	if f.nameMap == "" {
		return nil, nil
	}
	names := map[mad.GUID]string{}
	return names, files.Local("").Read(f.nameMap, func(r io.Reader) error {
		lines, odd, err := topofile.ReadNames(f.nameMap, r)
		warnOf(odd)
		for _, line := range lines {
			if line.Name != "" {
				names[line.GUID] = line.Name
			}
		}
		return err
	})
}

func warnOf(notes []textfile.Note) {
	for _, note := range notes {
		remark("warning: %v", note)
	}
}

// withSwitch starts a switch in a folder that may be nil, and stops both once use returns.
func withSwitch(ctx context.Context, folder *state.Folder, options device.Options, use func(*device.Device) error) error {
	options.Folder, options.Warn = folder, func(warning string) { remark("warning: %s", warning) }
	defer func() {
		if err := folder.Close(); err != nil {
			options.Warn(err.Error())
		}
	}()
	d, err := device.Open(ctx, options)
	if err != nil {
		return err
	}
	if d.Observes() && options.SMMode != nil && *options.SMMode {
		remark(`warning: on a real fabric --sm enable has no effect; "config sm sm-info takeover" starts the manager`)
	}
	err = use(d)
	for _, t := range d.Tasks.List() {
		if t.State == task.Running {
			remark("waiting for task %d (%s), which would end with this process", t.ID, t.Command)
		}
	}
	return errors.Join(err, d.Close())
}

// awaitFirstSweep warns of what is amiss. A switch whose sweep failed is still of use, to find out why.
func awaitFirstSweep(ctx context.Context, d *device.Device) error {
	if err := d.Ready(); err != nil && ctx.Err() == nil {
		remark("warning: %v", err)
	}
	return ctx.Err()
}
