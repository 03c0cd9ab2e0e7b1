package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"

	"isrsh/internal/config/settings"
	"isrsh/internal/format/capture"
	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/forecast"
	"isrsh/shell"
	"isrsh/sm"
)

func takeoverCommands() []*shell.Command {
	return list(
		action("sm-info takeover", "On a real fabric: show what the manager would change, and then let it run", takeOver),
		action("sm-info takeover force", "The same, even if a port announces a manager that does not answer", takeOver).since(1),
		query("sm-info takeover preview", "Only show what a takeover would change", func(c call) (shell.Result, error) { return c.takeoverForecast() }),
	)
}

func (c call) takeoverForecast() (*forecast.Takeover, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	coming, err := forecast.OfTakeover(c.Context(), c.forecastQuestion(f, c.Device.Config.Config()))
	if err != nil {
		return nil, err
	}
	return &coming, nil
}

func takeOver(c call) (shell.Result, error) {
	if err := c.Device.CheckTakeover(); err != nil {
		return nil, err
	}
	if c.candidate != nil {
		return nil, errors.New("a candidate is open: give commit or abort first")
	}
	coming, err := c.takeoverForecast()
	if err != nil {
		return nil, err
	}
	if len(coming.Silent) > 0 && !c.Has("force") {
		return coming, fmt.Errorf("%s; if that is a live master there would be two. Stop it, or give sm-info takeover force", coming.Silent[0].Cause)
	}
	if err := c.Confirm(preface(coming)); err != nil {
		return nil, err
	}
	if c.Has("force") {
		<-c.Device.Manager.Order(sm.IgnoreSilent)
	}
	enable, err := settings.SMMode.Edit("", "enable")
	if err = cmp.Or(err, c.change(enable)); err == nil {
		err = c.settle(sm.Light, c.Device.TakeOver)
	}
	if c.Interactive() {
		return say(nil, "The subnet manager is %v.", c.Device.Manager.Snapshot().State), err
	}
	return coming, err
}

func listManagers(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	managers, silent, err := diag.ListManagers(c.Context(), c.Device.Client, f)
	if err != nil {
		return nil, err
	}
	for _, finding := range silent {
		c.Warnf("%s", finding.Cause)
	}
	adaptive, err := c.adaptive()
	return show(managers, func(w io.Writer) {
		managers.WriteText(w)
		fmt.Fprintf(w, "Adaptive Routing is enabled on %v switches\n", enabledOn(adaptive))
	}), err
}

func captureFabric(c call) (shell.Result, error) {
	folder := c.text("DIR")
	if c.Files.Exists(path.Join(folder, capture.PortsFile)) {
		if err := c.Confirm("The capture in " + folder + " will be replaced."); err != nil {
			return nil, err
		}
	}
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	tables, err := capture.Read(c.Context(), c.Device.Client, f.Subnet)
	if err = cmp.Or(err, c.Files.MakeFolder(folder)); err != nil {
		return nil, err
	}
	err = c.replaceFile(path.Join(folder, capture.TopologyFile), c.topologyWriter(f.Graph))
	twin := c.provenance(f.Graph)
	if twin != nil {
		manager := c.Device.Manager.Snapshot()
		tables.ModelledRoutes = !twin.LoadedRoutes
		tables.ModelledPorts = !c.Device.Emulator.IsCapture() || manager.State == mad.SMMaster && !manager.LoadedQoS
	}
	if err == nil {
		err = capture.WriteSource(c.Files, folder, twin)
	}
	if err == nil {
		err = tables.Write(c.Files, folder)
	}
	if err != nil {
		return nil, err
	}
	census := f.Graph.Census()
	return say(census, "Captured %s and %s with their tables. isrsh --fabric %s makes a twin.",
		count(census.Switches, "switch"), count(census.Adapters, "adapter"), shell.Quote(folder)), nil
}
