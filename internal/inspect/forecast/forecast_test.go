package forecast_test

import (
	"fmt"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/forecast"
	"isrsh/internal/testkit/switchtest"
)

// The forecast is taken from the configuration of a second switch, which has made the change.
func TestForecast(t *testing.T) {
	for script, want := range map[string]string{
		"":                              "0 LIDs, 0 keys, 0 parted, rerouted false",
		"config sm sm-info lmc set 2":   "3 LIDs, 0 keys, 0 parted, rerouted true",
		"config sm sm-info m-key set 7": "0 LIDs, 5 keys, 0 parted, rerouted false",
		"utilities port drain A 1":      "0 LIDs, 0 keys, 0 parted, rerouted true",
		"config partition; member add Default all limited; add blue 0x10; member add blue a,b full": "0 LIDs, 0 keys, 2 parted, rerouted false",
	} {
		s, changed := switchtest.Start(t, hardwaretest.Sketch("A-B A-B A-a A-b B-c")), switchtest.Start(t, hardwaretest.Sketch("A-B A-B A-a A-b B-c"))
		changed.Run(script)
		f, err := forecast.Of(t.Context(), forecast.Question{Client: s.Client, Manager: s.Manager, Fabric: s.Fabric(), Wanted: changed.Config.Config()})
		s.Must(err)
		if got := fmt.Sprintf("%d LIDs, %d keys, %d parted, rerouted %v", f.LIDs, f.Keys, f.Parted.Count, f.Entries > 0); got != want || f.Lost != 0 {
			t.Errorf("%q: got %s and %d lost, want %s", script, got, f.Lost, want)
		}
	}
}

func TestATakeoverMindsAMasterBehindASilentLink(t *testing.T) {
	s := switchtest.Start(t, hardwaretest.Sketch("A-B A-a B-b"))
	network := s.Emulator.Hardware()
	client := mad.NewClient(hardwaretest.Attach(t, network, "b"))
	s.Run("config sm sm-info mode set disable")
	network.Mute(hardwaretest.Node(network.Wiring(), "A"))
	subnet, err := discover.Scan(t.Context(), client, discover.Options{})
	s.Must(err)
	f := view.Of(subnet, nil)
	coming, err := forecast.OfTakeover(t.Context(), forecast.Question{Client: client, Manager: s.Manager, Fabric: f, Wanted: s.Config.Config()})
	s.Must(err)
	if want := "the ports' subnet manager at LID 1, perhaps behind " + f.Port(subnet.Silent[0]) + ", does not answer"; len(coming.Silent) != 1 || coming.Silent[0].Cause != want {
		t.Errorf("got %+v, want %s", coming.Silent, want)
	}
}
