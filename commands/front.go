package commands

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/emulator/modules"
	"isrsh/shell"
)

var lights = map[modules.Light]string{
	modules.Active: "#", modules.Narrow: "1", modules.Linked: "i", modules.Down: ".", modules.Disabled: "x", modules.Dark: "?",
}

const (
	frontLegend = "# active  1 at 1X  i link, not active  . down  x disabled  ? no answer\n[ ] copper  ( ) optical; a 12X port shows its three 4X lanes\n"
	labelWidth  = 14
	portsWidth  = 60
)

func showFront(c call) (shell.Result, error) {
	v, err := c.Device.Chassis.Inventory(c.Context())
	if err != nil {
		return nil, err
	}
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	faces, name := v.Front(f), c.Device.Name()
	if len(faces) == 0 {
		return say(faces, "Management sits on an adapter, which has no front panel."), nil
	}
	return show(faces, func(w io.Writer) {
		rule := "+" + strings.Repeat("-", labelWidth+portsWidth+2) + "+"
		fmt.Fprintf(w, "%s, from the front\n%s\n", name, rule)
		for _, face := range faces {
			labels := []string{face.Name + " " + face.Type, ""}
			if face.Kind == modules.SwitchBoard {
				labels[0] = face.Type
			}
			if face.State == modules.Failed {
				labels[1] = "FAILED"
			}
			for i, row := range drawFace(face) {
				label := ""
				if i < len(labels) {
					label = labels[i]
				}
				fmt.Fprintf(w, "| %-*s%-*s |\n", labelWidth, label, portsWidth, row)
			}
			fmt.Fprintln(w, rule)
		}
		fmt.Fprint(w, frontLegend)
	}), nil
}

// drawFace returns rows of at most portsWidth characters.
func drawFace(face modules.Face) (rows []string) {
	if !face.Present() {
		return []string{string(face.State)}
	}
	if len(face.Ports) == 0 {
		var row strings.Builder
		for _, r := range face.Routers {
			fmt.Fprintf(&row, "%-*s", portsWidth/len(face.Routers), fmt.Sprintf("%s [%s]", r.Name, strings.TrimSpace(r.Type+" "+string(r.State))))
		}
		return []string{row.String(), ""}
	}
	// Two rows, as on the real boards; more only for a larger switch of another make.
	const maxInRow = 12
	inRow, digits := min((len(face.Ports)+1)/2, maxInRow), 2
	if len(face.Ports) > 99 {
		inRow, digits = 10, 3
	}
	for ports := range slices.Chunk(face.Ports, inRow) {
		var row strings.Builder
		for _, port := range ports {
			frame, lanes := "[%s]", ""
			if port.Optical {
				frame = "(%s)"
			}
			for _, lane := range port.Lanes {
				lanes += lights[lane.Light]
			}
			fmt.Fprintf(&row, "%-*s", portsWidth/inRow, fmt.Sprintf("%*d"+frame, digits, port.Number, lanes))
		}
		rows = append(rows, row.String())
	}
	return rows
}
