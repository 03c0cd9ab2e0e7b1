package commands

import (
	"fmt"
	"io"
	"path"
	"strings"

	"isrsh/internal/format/opensmconf"
	"isrsh/internal/inspect/handover"
	"isrsh/shell"
)

func exportOpenSMConf(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	d, folder := c.Device, c.text("DIR")
	h, err := handover.Gather(c.Context(), handover.Question{Client: d.Client, Manager: d.Manager, Fabric: f, Config: d.Config.Config(), Names: d.Names()})
	if err != nil {
		return nil, fmt.Errorf("nothing was exported: %w", err)
	}
	absolute, err := c.Files.Absolute(folder)
	if err != nil {
		return nil, err
	}
	files, err := h.Files(absolute)
	if err != nil {
		return nil, err
	}
	var names, existing []string
	for _, file := range files {
		names = append(names, file.Name)
		if c.Files.Exists(path.Join(folder, file.Name)) {
			existing = append(existing, file.Name)
		}
	}
	if existing != nil {
		if !opensmconf.IsExport(c.Files, folder) {
			return nil, fmt.Errorf("nothing was exported: %s is no earlier export, and would lose its %s; name another folder, or move them away", folder, strings.Join(existing, ", "))
		}
		err = c.Confirm("In " + folder + ", these will be replaced: " + strings.Join(existing, ", ") + ".")
	}
	if err != nil {
		return nil, err
	}
	err = c.Files.MakeFolder(folder)
	for _, file := range files {
		write := c.replaceFile
		if file.Secret {
			write = c.Files.WritePrivately
		}
		if err == nil {
			err = write(path.Join(folder, file.Name), file.Write)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, difference := range h.Differences {
		c.Warnf("%s", difference)
	}
	start := fmt.Sprintf("OSM_CACHE_DIR=%s opensm -F %s", quoteForSh(absolute), quoteForSh(path.Join(absolute, opensmconf.OptionsFile)))
	value := map[string]any{"folder": absolute, "files": names, "start": start, "holds_secrets": true, "limits": h.Limits, "differences": append([]string{}, h.Differences...)}
	return show(value, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s into %s.\n", strings.Join(names, ", "), folder)
		fmt.Fprintf(w, "%s and guid2mkey hold the keys. The first names the other files by their full paths. Start OpenSM with:\n  %s\n", opensmconf.OptionsFile, start)
		fmt.Fprintln(w, "What OpenSM does not take over:")
		for _, limit := range h.Limits {
			fmt.Fprintln(w, "-", limit)
		}
	}), nil
}

// quoteForSh makes a path one word of a Unix shell.
func quoteForSh(name string) string {
	if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789/._-") == "" {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
