package modules

import (
	"math"
	"slices"

	"isrsh/internal/ib/chassis"
)

// Every figure in this file is our invention: the manual's are not to be had.
const (
	inletCelsius    = 24
	warningCelsius  = 60
	criticalCelsius = 75
	// A fully loaded module gives off this much more heat than an idle one.
	loadShare = 0.35
	// Fans turn at idleSpeed of their fullRPM, and faster with load.
	fullRPM, idleSpeed, loadSpeed = 7000, 0.6, 0.2
	// stillAir is the share of the cooling that needs no fan.
	stillAir = 0.3
)

// idle has each type's watts, and how far it is above the inlet's temperature. A fan unit's watts are those at full speed.
var idle = map[string]struct {
	watts, rise float64
	fans        int
}{
	chassis.SLB24: {58, 22, 0}, chassis.SLB8: {56, 22, 0}, "sFB-12": {84, 24, 0}, "sFB-4": {30, 20, 0}, "ISR9024": {34, 24, 0}, "ISR9024D": {38, 25, 0},
	chassis.Drawer: {5, 0, 0}, chassis.IPRouter: {22, 18, 0}, chassis.FCRouter: {24, 18, 0}, opticalType: {1, 0, 0},
	"sMB": {15, 16, 0}, "sCTRL": {6, 0, 0}, "sFU-8": {96, 0, 8}, "sFU-4": {48, 0, 4},
}

// Level judges a temperature.
type Level string

// The levels.
const (
	Normal   Level = "normal"
	Warning  Level = "warning"
	Critical Level = "critical"
)

// Temperature is a module's sensor. That of a management board is on its CPU.
type Temperature struct {
	Module   string `json:"module"`
	Celsius  int    `json:"celsius"`
	Warning  int    `json:"warning_celsius"`
	Critical int    `json:"critical_celsius"`
	Level    Level  `json:"level"`
}

// Fan is a fan unit.
type Fan struct {
	Module string `json:"module"`
	Type   string `json:"type,omitempty"`
	State  State  `json:"state"`
	Fans   int    `json:"fans"`
	RPM    int    `json:"rpm"`
}

// Supply is a power supply.
type Supply struct {
	Module   string `json:"module"`
	State    State  `json:"state"`
	Watts    int    `json:"watts"`
	Capacity int    `json:"capacity_watts"`
}

// Power is what the switch draws, and from where.
type Power struct {
	Supplies []Supply `json:"supplies"`
	Watts    int      `json:"watts"`
	Capacity int      `json:"capacity_watts"`
	// Redundant tells that the others could do without any one supply.
	Redundant bool `json:"redundant"`
}

// Sensors are modelled from what is fitted, the fans that work, and the traffic.
type Sensors struct {
	Inlet        int
	Temperatures []Temperature
	Fans         []Fan
	Power        Power
}

// Sensors returns the readings for an inventory of the bay that is Modelled.
func (b Bay) Sensors(v Inventory) Sensors {
	s := Sensors{Inlet: inletCelsius, Fans: []Fan{}}
	heat, busiest := map[string]float64{}, 0.0
	for _, m := range v.Modules {
		load := 0.0
		for _, node := range m.chips() {
			load += b.Hardware.Load(node) / float64(len(m.chips()))
		}
		heat[m.Name], busiest = 1+loadShare*load, max(busiest, load)
	}
	speed, cooling := s.turnFans(v, busiest)
	watts := 0.0
	for _, m := range v.Modules {
		figures := idle[m.Type]
		if m.State != OK {
			continue
		}
		if m.Kind == FanUnit {
			figures.watts *= speed
		}
		if watts += figures.watts * heat[m.Name]; figures.rise > 0 {
			s.Temperatures = append(s.Temperatures, temperature(m, inletCelsius+figures.rise*heat[m.Name]/cooling))
		}
	}
	s.Power = share(v, int(math.Round(watts)))
	return s
}

// turnFans returns their speed as a share of the fullest, and the cooling as a share of the usual.
func (s *Sensors) turnFans(v Inventory, load float64) (speed, cooling float64) {
	units := v.Of(FanUnit)
	if len(units) == 0 {
		return 0, 1
	}
	if speed = idleSpeed + loadSpeed*load; len(v.working(FanUnit)) < len(units) || len(v.working(Controller)) == 0 {
		speed = 1
	}
	all, turning := 0, 0
	for i, m := range units {
		fan := Fan{Module: m.Name, Type: m.Type, State: m.State, Fans: idle[m.Type].fans}
		if all += idle[equipment[v.Model.Number].fans[i]].fans; m.State == OK {
			fan.RPM, turning = int(math.Round(speed*fullRPM)), turning+fan.Fans
		}
		s.Fans = append(s.Fans, fan)
	}
	// Faster fans make up for a failed one only in part.
	return speed, stillAir + (1-stillAir)*float64(turning)/float64(all)*math.Sqrt(speed/idleSpeed)
}

func temperature(m Module, celsius float64) Temperature {
	t := Temperature{m.Name, int(math.Round(celsius)), warningCelsius, criticalCelsius, Normal}
	if t.Celsius >= criticalCelsius {
		t.Level = Critical
	} else if t.Celsius >= warningCelsius {
		t.Level = Warning
	}
	return t
}

func share(v Inventory, watts int) Power {
	each, working := equipment[v.Model.Number].supplyWatts, len(v.working(PowerSupply))
	p := Power{Watts: watts, Capacity: each * working, Redundant: each*(working-1) >= watts}
	for _, m := range v.Of(PowerSupply) {
		supply := Supply{Module: m.Name, State: m.State}
		if m.State == OK {
			supply.Watts, supply.Capacity = watts/working, each
		}
		p.Supplies = append(p.Supplies, supply)
	}
	return p
}

func (s Sensors) hottest() Temperature {
	return slices.MaxFunc(s.Temperatures, func(a, b Temperature) int { return a.Celsius - b.Celsius })
}
