package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"isrsh/internal/account"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/port/dial"
	"isrsh/internal/store/files"
	"isrsh/internal/store/state"
	"isrsh/sm"
)

var errNoSwitch = errors.New("there is no switch: open one with OpenSwitch, and use its Login")

// SwitchOptions say what to emulate. With neither Model nor Fabric, that is
// the fabric in State, or else an ISR 9288.
type SwitchOptions struct {
	// Model is "9024", "9096" or "9288", with D after it for DDR.
	Model string
	// Fabric is a topology file, the folder of a capture, or "fattree:RADIX:LEVELS".
	Fabric string
	// State is the state folder. Without one, nothing is stored.
	State string
	// NoManager keeps the switch's subnet manager off until a command enables it.
	NoManager bool
	// Remarks, if set, gets warnings about the fabric's file and the first sweep.
	Remarks io.Writer
}

// Switch is an emulated switch and its fabric. It listens on no socket.
type Switch struct {
	device *device.Device
	close  func() error
}

// OpenSwitch starts a switch and waits for its first sweep. Ctx limits only that: the switch runs until Close.
func OpenSwitch(ctx context.Context, options SwitchOptions) (*Switch, error) {
	source, err := options.source() // before the folder is made, so that bad input leaves none
	if err != nil {
		return nil, err
	}
	folder, err := options.openFolder()
	if err != nil {
		return nil, err
	}
	start := device.Options{Folder: folder, Source: source}
	if options.NoManager {
		start.SMMode = new(false)
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, stop)
	d, err := device.Open(life, start)
	if err != nil {
		detach()
		stop()
		return nil, errors.Join(err, folder.Close())
	}
	s := &Switch{device: d, close: sync.OnceValue(func() error {
		defer stop()
		return errors.Join(d.Close(), folder.Close())
	})}
	err = d.Ready()
	if !detach() {
		return nil, errors.Join(ctx.Err(), s.Close())
	}
	if err != nil {
		options.warn(err) // a switch whose sweep failed is still of use, to find out why
	}
	return s, nil
}

func (o SwitchOptions) warn(about error) {
	if o.Remarks != nil {
		fmt.Fprintln(o.Remarks, "warning:", about)
	}
}

func (o SwitchOptions) source() (*emulator.Source, error) {
	switch {
	case o.Model != "" && o.Fabric != "":
		return nil, errors.New("give a model or a fabric, not both")
	case o.Model != "":
		model, err := chassis.ParseModel(o.Model)
		if err != nil {
			return nil, fmt.Errorf("model: %w", err)
		}
		return emulator.FromModel(model), nil
	case o.Fabric != "":
		source, err := emulator.Find(o.Fabric, files.Local(""))
		if err != nil {
			return nil, err
		}
		for _, note := range source.Warnings {
			o.warn(note)
		}
		return source, nil
	default:
		return nil, nil
	}
}

// openFolder refuses the folder of a real or simulated fabric, to which the device would connect.
func (o SwitchOptions) openFolder() (*state.Folder, error) {
	if o.State == "" {
		return nil, nil
	}
	folder, err := state.Open(o.State)
	if err != nil {
		return nil, err
	}
	record, err := dial.Recall(folder)
	if err == nil && record.Fabric != "" {
		err = fmt.Errorf("the state folder %s holds a fabric that is not emulated (%s)", o.State, record.Fabric.Label())
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// Login returns the owner's login, for NewSession, RunAtomic and Banner. As with
// isrsh -c, it needs no password and may name any file that the process can.
func (s *Switch) Login() Login {
	return Login{Device: s.device, User: account.User{Name: "owner", Via: "batch"}, Owner: true, Files: files.Local("")}
}

// Attach opens a port at a node, named as in commands, or at the switch's own if
// node is empty. The port serves until the switch closes or loads another fabric.
func (s *Switch) Attach(node string) (sm.Port, error) {
	if s.device == nil {
		return nil, errNoSwitch
	}
	port, err := emulator.Guests{Emulator: s.device.Emulator, Names: s.device.Names}.AttachAt(node)
	if err != nil {
		return nil, err
	}
	return guestPort{port}, nil
}

// Close stops the switch and releases its state folder. Its sessions must have ended.
func (s *Switch) Close() error {
	if s.close == nil {
		return nil
	}
	return s.close()
}

// guestPort makes a mad.Port an sm.Port.
type guestPort struct{ port mad.Port }

func (g guestPort) Send(d *sm.Datagram) error { return g.port.Send((*mad.Packet)(d)) }

func (g guestPort) Listen(receive func(*sm.Datagram)) {
	g.port.Listen(func(p *mad.Packet) { receive((*sm.Datagram)(p)) })
}

func (g guestPort) SetIsSM(present bool) error { return g.port.SetIsSM(present) }
