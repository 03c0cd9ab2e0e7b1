package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/server/login"
	"isrsh/internal/store/files"
	"isrsh/internal/update/image"
)

func newImageCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "image", Short: "Build or inspect a software or firmware image", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("give image build, or image inspect FILE") },
	}
	command.AddCommand(newImageBuildCommand(), newImageInspectCommand())
	return command
}

func newImageBuildCommand() *cobra.Command {
	var h image.Header
	var payload, output string
	build := &cobra.Command{
		Use: "build --kind software|firmware --model MODEL --version VERSION [--payload FILE] -o FILE", Args: cobra.NoArgs, DisableFlagsInUseLine: true,
		Short: "Make an image for update software or update firmware",
		Long: `Make an image for update software or update firmware. The format is isrsh's own, and no real switch takes it.

The image's date is now, or $SOURCE_DATE_EPOCH.`,
		RunE: func(*cobra.Command, []string) error { return buildImage(h, payload, output) },
	}
	flags := build.Flags()
	flags.StringVar((*string)(&h.Kind), "kind", "", "`KIND`: software or firmware")
	flags.StringVar(&h.Model, "model", "", "the `MODEL` that it is for: 9024, 9096 or 9288; with D after it, only the DDR one")
	flags.StringVar(&h.Version, "version", "", "the `VERSION`; for firmware three numbers from 0 to 255")
	flags.IntVar(&h.Build, "build", 1, "the build `ID`")
	flags.StringVar(&h.PSID, "psid", "", "limit firmware to the chips with this `PSID`")
	flags.StringVar(&payload, "payload", "", "the `FILE` that it carries; without one it is empty")
	flags.StringVarP(&output, "output", "o", "", "the `FILE` to write")
	for _, name := range []string{"kind", "model", "version", "output"} {
		_ = build.MarkFlagRequired(name) // fails only for a flag that is not declared
	}
	return build
}

func buildImage(h image.Header, payloadPath, output string) (err error) {
	model, err := chassis.ParseModel(h.Model)
	if err != nil {
		return fmt.Errorf("--model: %w", err)
	}
	h.Model = strings.TrimPrefix(model.String(), "ISR")
	if h.Date, err = buildDate(); err != nil {
		return err
	}
	var payload io.Reader = strings.NewReader("")
	if payloadPath != "" {
		info, err := os.Stat(payloadPath)
		if err != nil {
			return fmt.Errorf("--payload: %w", err)
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("--payload: %s is no regular file, and the size must be known in advance", payloadPath)
		}
		file, err := os.Open(payloadPath)
		if err != nil {
			return fmt.Errorf("--payload: %w", err)
		}
		defer file.Close()
		payload, h.Size = file, info.Size()
	}
	if err := h.Check(); err != nil {
		return err
	}
	return files.Local("").Write(output, func(w io.Writer) error {
		_, err := image.Write(w, h, payload)
		return err
	})
}

func buildDate() (time.Time, error) {
	epoch := os.Getenv("SOURCE_DATE_EPOCH")
	if epoch == "" {
		return time.Now().UTC().Truncate(time.Second), nil
	}
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH: %.40q is no number of seconds", epoch)
	}
	return time.Unix(seconds, 0).UTC(), nil
}

func newImageInspectCommand() *cobra.Command {
	var asJSON bool
	inspect := &cobra.Command{
		Use: "inspect FILE", Short: "Check an image and show its header; the exit status is 1 if it fails", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return inspectImage(args[0], asJSON) },
	}
	inspect.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON")
	return inspect
}

func inspectImage(path string, asJSON bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	found, err := image.Read(file, nil)
	switch _, unreadable := errors.AsType[*os.PathError](err); {
	case unreadable:
		return err
	case err != nil:
		remark("%s: %v", path, err)
		return exitStatus(login.StatusFailed)
	case asJSON:
		return json.NewEncoder(os.Stdout).Encode(found)
	}
	psid := ""
	if found.PSID != "" {
		psid = "psid:     " + found.PSID + "\n"
	}
	_, err = fmt.Printf("kind:     %s\nmodel:    %s\n%sversion:  %s\nbuild:    %d\ndate:     %s\npayload:  %d bytes\nsha256:   %s (ok)\n",
		found.Kind, found.Model, psid, found.Version, found.Build, found.Date.Format(time.RFC3339), found.Size, found.SHA256)
	return err
}
