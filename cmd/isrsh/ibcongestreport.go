package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"isrsh/internal/inspect/congestion"
	"isrsh/internal/server/login"
	"isrsh/internal/store/files"
	"isrsh/internal/text/spreadsheet"
	"isrsh/internal/text/textfile"
	"isrsh/shell"
)

// congestReport writes each stage as it comes, since all shifts of a large fabric have more flows than fit in memory.
type congestReport struct {
	*ibcongest
	out             *bufio.Writer
	degrees, speeds *csv.Writer
	known           map[congestion.Port]string
}

func (c *ibcongest) report(ctx context.Context, study congestion.Study) error {
	r := &congestReport{ibcongest: c, out: bufio.NewWriter(os.Stdout), known: map[congestion.Port]string{}}
	heading := "stage,flows,lost,hot_spot_degree,links_at_degree,first_such_link"
	if c.fractions {
		heading += ",source,destination,fraction"
	}
	var sum *congestion.Summary
	err := withCSV(c.hsd, heading, &r.degrees, func() error {
		return withCSV(c.bwFile, "stage,source,destination,gbps", &r.speeds, func() (err error) {
			sum, err = study.Run(ctx, r.stage)
			return err
		})
	})
	if err == nil {
		err = r.summary(ctx, sum)
	}
	return cmp.Or(r.out.Flush(), err)
}

// withCSV sets table while fill runs, if the file has a name.
func withCSV(name, heading string, table **csv.Writer, fill func() error) error {
	if name == "" {
		return fill()
	}
	return files.Local("").Write(name, func(w io.Writer) error {
		*table = csv.NewWriter(w)
		err := cmp.Or((*table).Write(strings.Split(heading, ",")), fill())
		(*table).Flush()
		return cmp.Or(err, (*table).Error())
	})
}

func (r *congestReport) name(p congestion.Port) string {
	if r.known[p] == "" {
		r.known[p] = shell.Printable(r.net.Name(p))
	}
	return r.known[p]
}

func (r *congestReport) stage(o *congestion.Outcome) (err error) {
	stage := shell.Printable(o.Stage)
	if r.verbosity >= 2 {
		fmt.Fprintf(r.out, "%s: flows %d, lost %d, hot-spot degree %g\n", stage, o.Flows, o.Lost, o.Degree)
	}
	var row []string
	if r.degrees != nil {
		row = []string{stage, strconv.Itoa(o.Flows), strconv.Itoa(o.Lost), fmt.Sprint(o.Degree), strconv.Itoa(o.HotLinks), ""}
		if o.Hottest != congestion.Nobody {
			row[5] = spreadsheet.Text(shell.Printable(r.net.Link(o.Hottest)))
		}
		if !r.fractions {
			err = r.degrees.Write(row)
		}
	}
	for i := 0; i < len(o.Each) && err == nil; i++ {
		err = r.flow(stage, row, o.Each[i])
	}
	return err
}

func (r *congestReport) flow(stage string, row []string, share congestion.Share) (err error) {
	from, to := r.name(share.From), r.name(share.To)
	if r.degrees != nil && r.fractions {
		err = r.degrees.Write(append(row, spreadsheet.Text(from), spreadsheet.Text(to), strconv.FormatFloat(share.Fraction, 'f', 4, 64)))
	}
	if r.speeds != nil {
		err = cmp.Or(err, r.speeds.Write([]string{stage, spreadsheet.Text(from), spreadsheet.Text(to), strconv.FormatFloat(share.Mbps/1000, 'f', 3, 64)}))
	}
	switch {
	case r.bandwidth && r.speeds == nil:
		fmt.Fprintf(r.out, "%s: %s -> %s: %.3f Gb/s\n", stage, from, to, share.Mbps/1000)
	case r.debug:
		fmt.Fprintf(r.out, "%s: %s -> %s\n", stage, from, to)
	}
	if r.debug {
		for _, link := range r.net.Route(share.Flow) {
			fmt.Fprintf(r.out, "    %s\n", shell.Printable(r.net.Link(link)))
		}
	}
	return err
}

func (r *congestReport) summary(ctx context.Context, sum *congestion.Summary) error {
	const worstLinks = 10
	if r.verbosity >= 1 {
		spots, _, err := sum.HotSpots(ctx, worstLinks)
		if err != nil {
			return err
		}
		for _, spot := range spots {
			fmt.Fprint(r.out, shell.Printable(spot.String()))
		}
	}
	fmt.Fprintf(r.out, "Fabric: hosts %d, switches %d\n", len(r.net.Hosts()), r.names.Graph.Census().Switches)
	fmt.Fprint(r.out, shell.Printable(sum.String()))
	faults := sum.Faults
	if r.allPaths {
		routes, broken, found, err := r.net.CheckAll(ctx)
		if err != nil {
			return err
		}
		fmt.Fprintf(r.out, "All paths: routes %d, broken %d\n", routes, broken)
		faults = congestion.WithFaults(faults, found...)
	}
	if err := r.out.Flush(); err != nil || len(faults) == 0 {
		return err
	}
	for _, fault := range faults {
		remark("%s", r.explain(fault))
	}
	return exitStatus(login.StatusFailed)
}

// explain adds the place of the table at fault.
func (r *congestReport) explain(fault congestion.Fault) string {
	text := r.net.Explain(fault)
	if fault.Node < 0 {
		return text
	}
	if table := r.tables[r.names.Graph.Nodes[fault.Node].GUID]; table != nil {
		return textfile.Note{File: table.File, Line: table.Line, Text: text}.Error()
	}
	return text
}
