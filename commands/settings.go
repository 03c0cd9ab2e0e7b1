package commands

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/shell"
)

// settingCommands derives "NOUN set VALUE" from the declarations of one mode's single settings.
func settingCommands(mode string) (commands []*shell.Command) {
	for _, d := range config.Declared() {
		if d.Mode != mode || d.Index != nil || d.Noun == "" {
			continue
		}
		value, args := strings.Join(d.Value.Choices, "|"), []shell.Arg(nil)
		if value == "" {
			value, args = d.Value.Placeholder, []shell.Arg{shapeArg(d.Value, d.Secret)}
		}
		set := func(c call) (shell.Result, error) {
			edit, err := d.Edit("", cmp.Or(c.Choice(d.Value.Choices...), c.text(d.Value.Placeholder)))
			if err != nil {
				return nil, err
			}
			return nil, c.change(edit)
		}
		help := d.Help
		if d.Default != "" && !d.Secret {
			help += " (at first " + d.Default + ")"
		}
		commands = append(commands, setting(d.Noun+" set "+value, help, set, args...).from(settingOrigin(d)).since(d.Generation).Command)
		if d.Alias != "" {
			commands = append(commands, setting(d.Alias+" set "+value, help, set, args...).hidden().Command)
		}
	}
	return commands
}

func settingOrigin(d *config.Decl) origin {
	if d.Mode == "sm" && d.Generation == 0 || d.Noun == "system-name" {
		return recalled
	}
	return ours
}

// shapeArg is an argument that holds a value of a setting, normalized.
func shapeArg(shape config.Shape, secret bool) shell.Arg {
	return shell.Arg{Name: shape.Placeholder, Help: shape.Range, Secret: secret,
		Parse: func(text string) (any, error) { return shape.Normalize(text) }}
}

// boundedArg is a number whose range a setting declares.
func boundedArg(name, help string, bounds config.Bounds) shell.Arg {
	return numberArg(name, help, bounds.Least, bounds.Most)
}

// settingFields lists one mode's single settings for its show command.
func settingFields(now config.Config, mode string) (fields []field) {
	for _, d := range config.Declared() {
		if d.Mode != mode || d.Label == "" {
			continue
		}
		_, key, _ := strings.Cut(d.Key, ".")
		fields = append(fields, field{d.Label, strings.ReplaceAll(key, "-", "_"), d.Shown(now)})
	}
	return fields
}

// spell returns the command that makes an edit, from the privileged mode.
func spell(edit config.Edit) string {
	d, value := edit.Decl, edit.Decl.Masked(edit.Value)
	words := append(strings.Fields(d.Noun), "set", value)
	if d.Spell != nil {
		words = d.Spell(edit.Index, value)
	}
	for i := range words {
		words[i] = shell.Quote(words[i])
	}
	if d.Mode != "" {
		words = append([]string{"config", d.Mode}, words...)
	}
	return strings.Join(words, " ")
}

func runningConfigCommands() []*shell.Command {
	return list(public("running-config show", "Show a batch file that rebuilds this configuration, secrets aside", showRunningConfig))
}

func showRunningConfig(c call) (shell.Result, error) {
	var lines []string
	now := c.Device.Config.Config()
	for _, change := range config.Diff(config.Config{}, now.With(account.Tidy(now)...)) {
		if line := spell(change.Edit); change.Decl == settings.Passwords.Decl && change.Value == settings.NoPassword {
			lines = append(lines, "config security password delete "+change.Index)
		} else if change.Decl.Secret {
			lines = append(lines, "! "+line)
		} else {
			lines = append(lines, line)
		}
	}
	if lines != nil {
		lines = slices.Concat([]string{"config begin"}, lines, []string{"config commit"})
	}
	lines = slices.Concat([]string{"! What differs from a factory switch. Lines with a secret are left as comments.", "enable"}, lines, []string{"!"})
	return show(lines, func(w io.Writer) { fmt.Fprintln(w, strings.Join(lines, "\n")) }), nil
}
