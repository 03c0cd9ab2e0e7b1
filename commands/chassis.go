package commands

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"isrsh/internal/emulator/modules"
	"isrsh/shell"
)

func chassisViews() []*shell.Command {
	return list(
		public("modules show", "Show each slot of this switch, and what is in it", showModules),
		public("front show", "Draw the front panel, with the state of each port", showFront),
		public("temperature show", "Show the modelled temperature of each board", onSensors(showTemperatures)),
		public("fans show", "Show the fan units and their modelled speed", onSensors(showFans)),
		public("power show", "Show the power supplies and their modelled load", onSensors(showPower)),
		public("smb-state show", "Show the management boards and the management CPU", showManagementBoards),
	)
}

const onlyDatagrams = "This is what datagrams tell: they say nothing of management boards, power or fans."

func showModules(c call) (shell.Result, error) {
	v, err := c.Device.Chassis.Inventory(c.Context())
	if err != nil {
		return nil, err
	}
	rows := table(v.Modules, "Slot\tKind\tType\tState\tSerial\tDetails", "Management sits on an adapter, not in a switch.", func(m modules.Module) []any {
		var details []string
		if m.Kind == modules.ManagementBoard && m.State == modules.OK {
			details = append(details, roleOf(m))
		}
		if m.IsBoard() && m.Present() {
			details = append(details, count(len(m.Chips), "chip"))
		}
		if m.Software != "" {
			details = append(details, "software "+m.Software)
		}
		return []any{m.Name, m.Kind, cmp.Or(m.Type, "-"), m.State, cmp.Or(m.Serial, "-"), strings.Join(details, ", ")}
	})
	type slot struct {
		modules.Module
		Takes []string `json:"takes,omitempty"`
	}
	slots := make([]slot, len(v.Modules))
	for i, m := range v.Modules {
		if slots[i].Module = m; v.Modelled && !m.Present() {
			slots[i].Takes = v.Takes(m)
		}
	}
	return show(map[string]any{"model": v.Model.String(), "modelled": v.Modelled, "modules": slots}, func(w io.Writer) {
		if rows.WriteText(w); !v.Modelled {
			fmt.Fprintln(w, onlyDatagrams)
		}
	}), nil
}

func roleOf(m modules.Module) string {
	switch {
	case m.State != modules.OK:
		return string(m.State)
	case m.Active:
		return "active"
	default:
		return "standby"
	}
}

func showManagementBoards(c call) (shell.Result, error) {
	fields := []field{{"smb state", "state", "active"}} // the board that answers is the active one
	for _, m := range c.Device.Chassis.Modules() {
		if m.Kind == modules.ManagementBoard {
			fields = append(fields, field{m.Name, strings.ToLower(m.Name), roleOf(m)})
		}
	}
	cpu := modules.ReadCPU()
	return record("management board info is:", append(fields,
		field{"sm state", "sm_state", c.Device.Manager.Snapshot().State},
		field{"up since", "up_since", c.when(c.Device.Started())},
		field{"cpu", "cpu", cpu.Architecture}, field{"cpu cores", "cpu_cores", cpu.Cores},
		field{"cpu time (seconds)", "cpu_seconds", cpu.Seconds}, field{"memory (MiB)", "memory_mib", cpu.MemoryMiB},
	)), nil
}

// onSensors is no error where there are no sensors, so that one script serves every kind of fabric.
func onSensors(render func(modules.Sensors) shell.Result) handler {
	return func(c call) (shell.Result, error) {
		sensors, modelled := c.Device.Chassis.Sensors()
		if !modelled {
			return say(map[string]any{"modelled": false}, "There are no readings: no datagram tells them, and they are modelled only for an emulated ISR."), nil
		}
		return render(sensors), nil
	}
}

// modelled puts a closing line under a table of readings.
func modelled(value map[string]any, rows shell.Result, closing string) shell.Result {
	value["modelled"] = true
	return show(value, func(w io.Writer) {
		rows.WriteText(w)
		fmt.Fprintln(w, closing)
	})
}

func showTemperatures(s modules.Sensors) shell.Result {
	return modelled(map[string]any{"inlet_celsius": s.Inlet, "temperatures": s.Temperatures},
		table(s.Temperatures, "Module\tCelsius\tWarning\tCritical\tState", "", func(t modules.Temperature) []any {
			return []any{t.Module, t.Celsius, t.Warning, t.Critical, t.Level}
		}), fmt.Sprintf("Modelled, with air of %d C at the inlet.", s.Inlet))
}

func showFans(s modules.Sensors) shell.Result {
	value := map[string]any{"modelled": true, "fans": s.Fans}
	if len(s.Fans) == 0 {
		return say(value, "This model is cooled without fans.")
	}
	return modelled(value, table(s.Fans, "Module\tType\tState\tFans\tRPM", "", func(f modules.Fan) []any {
		return []any{f.Module, cmp.Or(f.Type, "-"), f.State, f.Fans, f.RPM}
	}), "Speeds are modelled.")
}

func showPower(s modules.Sensors) shell.Result {
	p, verdict := s.Power, "not redundant"
	if p.Redundant {
		verdict = "redundant"
	} else if p.Watts > p.Capacity {
		verdict = "overloaded"
	}
	return modelled(map[string]any{"power": p}, table(p.Supplies, "Module\tState\tWatts\tRated", "", func(s modules.Supply) []any {
		return []any{s.Module, s.State, s.Watts, s.Capacity}
	}), fmt.Sprintf("Modelled: %d W of %d W, %s.", p.Watts, p.Capacity, verdict))
}
