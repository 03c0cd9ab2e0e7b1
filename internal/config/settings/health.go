package settings

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
)

// WaiverKey is a finding's code and a node. Node 0 stands for all.
type WaiverKey struct {
	Code string
	Node mad.GUID
}

// Waiver accepts a finding, for good if Until is zero.
type Waiver struct {
	Reason string
	Until  time.Time
}

// AllNodes is the word for a waiver that holds everywhere.
const AllNodes = "all"

const forever = "-"

var waiverKey = config.Kind[WaiverKey]{
	Format: func(k WaiverKey) string {
		if k.Node == 0 {
			return k.Code + " " + AllNodes
		}
		return fmt.Sprintf("%s %v", k.Code, k.Node)
	},
	// A code that this release does not know is kept, since it harms nothing.
	Parse: func(text string) (key WaiverKey, err error) {
		code, node, _ := strings.Cut(text, " ")
		if key.Code = code; code == "" || strings.Trim(code, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return key, errors.New("a waiver is for a finding's code and a GUID, or all")
		}
		if node != AllNodes {
			key.Node, err = mad.ParseGUID(node)
		}
		return key, err
	},
}

// WaiverReason is the kind of a waiver's reason.
var WaiverReason = config.Text("TEXT", 200, nil)

var waiver = config.Kind[Waiver]{
	Format: func(w Waiver) string {
		if w.Until.IsZero() {
			return forever + " " + w.Reason
		}
		return w.Until.UTC().Format(time.RFC3339) + " " + w.Reason
	},
	Parse: func(text string) (w Waiver, err error) {
		until, reason, _ := strings.Cut(text, " ")
		if until != forever {
			if w.Until, err = time.Parse(time.RFC3339, until); err != nil {
				return w, errors.New("a waiver is its end, as 2030-12-31T00:00:00Z or -, and then its reason")
			}
		}
		w.Reason, err = WaiverReason.Parse(reason)
		return w, err
	},
}

// Waivers has the findings of a fabric check that someone has accepted.
var Waivers = config.NewTable(config.Decl{Key: "health.waivers", Scope: config.Fabric, Mode: "health", Generation: 1, Spell: func(key, value string) []string {
	code, node, _ := strings.Cut(key, " ")
	until, reason, _ := strings.Cut(value, " ")
	words := []string{"waiver", "add", code, node, "reason", reason}
	if until != forever {
		words = append(words, "until", until)
	}
	return words
}, Parts: map[string]config.Shape{"reason": WaiverReason.Shape()}},
	waiverKey, waiver)

// BackgroundCheck tells the daemon to check the fabric after each change.
var BackgroundCheck = config.NewSetting(config.Decl{
	Key: "health.background-check", Scope: config.Own, Mode: "health", Noun: "background-check", Label: "background check", Default: "enable", Generation: 1,
	Help: "Whether isrsh serve checks the fabric after each change, and raises alarms for what is serious",
}, config.Toggle())
