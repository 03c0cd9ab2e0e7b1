package web

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/commands"
	"isrsh/internal/account"
	"isrsh/internal/store/files"
	"isrsh/shell"
)

const (
	whoAmI      = "GET /api/v1/session"
	runCommands = "POST /api/v1/commands"
	setPriority = `{"commands":["config sm sm-info priority set 9"]}`
)

func (c *client) owner() commands.Login {
	return commands.Login{Device: c.device, User: account.User{Name: "owner", Via: "batch"}, Owner: true, Privileged: true, Files: files.Local(c.folder)}
}

// try runs a script at the local console.
func (c *client) try(script string) (results, remarks string, err error) {
	var out, said strings.Builder
	err = commands.NewSession(c.owner()).Run(c.t.Context(), shell.Batch{Script: script, Results: &out, Remarks: &said})
	return strings.TrimSpace(out.String()), said.String(), err
}

func (c *client) run(script string) string {
	c.t.Helper()
	results, remarks, err := c.try(script)
	if err != nil {
		c.t.Fatalf("%s: %s", script, remarks)
	}
	return results
}

func (c *client) addRobot() {
	c.t.Helper()
	c.token = c.run("config security account add robot privileged; config security token add robot ci")
}

func TestATokenHasItsAccountsRights(t *testing.T) {
	onSwitch(t, func(c *client) {
		c.addRobot()
		c.expect(runCommands, setPriority, 200, "")
		c.expect("POST /api/v1/enable", `{"password":"voltaire"}`, 400, "cannot be enabled")
		c.run("config security password update robot another")
		c.expect(whoAmI, "", 200, `"token":"ci","user":"robot"`)
		c.run("config security account set robot read-only")
		c.expect(runCommands, setPriority, 403, "read-only")
		c.expect(runCommands, `{"commands":["config security token add admin mine privileged"]}`, 403, "read-only")
		c.expect(runCommands, `{"commands":["config security token show"]}`, 403, "read-only")
		c.expect("GET /metrics", "", 200, "# TYPE")

		c.token = c.run("config security token add admin plain")
		c.expect(runCommands, setPriority, 403, "the token plain is not privileged")
		c.token = c.run("config security token add admin full privileged")
		c.expect("GET /api/v1/PortCounters.csv", "", 200, "h2")
		c.run("config security account set admin read-only; config security account set admin admin")
		c.expect(runCommands, setPriority, 403, "not privileged")
		if users := c.device.Users.List(); len(users) > 0 {
			c.t.Errorf("%v are still listed", users)
		}
	})
}

func TestARevokedTokenStaysSo(t *testing.T) {
	const remove, disable = "config security token delete robot ci; ", "config security account set robot disabled; "
	for _, script := range []string{
		remove + "config rollback 2",
		remove + "config security token add robot ci; config rollback 2",
		remove + "importCONF file backup",
		"config begin; " + remove + "config abort",
		disable + "config security account set robot privileged",
		"config begin; " + disable + "config commit confirmed 5",
		"config begin; config rollback 1; config commit confirmed 5",
		"config security account delete robot; config security account add robot privileged",
		"factory-default; config rollback 2",
	} {
		onSwitch(t, func(c *client) {
			c.addRobot()
			c.run("exportCONF file backup")
			c.expect(whoAmI, "", 200, "robot")
			c.run(script)
			time.Sleep(6 * time.Second)
			if now := c.device.Config.Current(); now.Trial != nil || !account.MayLogIn(now.Config, "robot") {
				c.t.Errorf("%s: the account is not back, or the trial goes on", script)
			}
			for _, route := range []string{whoAmI, "GET /metrics"} {
				if w := c.send(c.request(route, "")); w.Code != 401 {
					c.t.Errorf("%s: %s gives %d", script, route, w.Code)
				}
			}
		})
	}
}

func TestATokenOutlivesOtherChanges(t *testing.T) {
	onSwitch(t, func(c *client) {
		c.addRobot()
		c.run("exportCONF file backup; config sm sm-info priority set 4; config rollback 2; config sm sm-info priority set 5; importCONF file backup")
		c.expect(whoAmI, "", 200, "robot")
		c.expect(runCommands, `{"commands":["config security token add robot next","config security token delete robot ci"]}`, 200, `"token":"isrsh_`)
		c.expect(whoAmI, "", 401, "revoked")
	})
}

func TestTokensThatAreRefused(t *testing.T) {
	onSwitch(t, func(c *client) {
		c.addRobot()
		for script, want := range map[string]string{
			"config security token add robot ci":                 "has a token ci already",
			"config security token add nobody ci":                "no account",
			"config security token add enable ci":                "no account",
			"config security token add guest ci privileged":      "read-only",
			"config security token add guest 'a b'":              "only letters",
			"config security token delete guest ci":              "has no token",
			"config begin; config security token add robot more": "candidate",
		} {
			if results, remarks, err := c.try(script); err == nil || results != "" || !strings.Contains(remarks, want) {
				c.t.Errorf("%s: got %q, %q", script, results, remarks)
			}
		}
		if commands.RunAtomic(c.t.Context(), c.owner(), shell.Batch{Script: "config security token add robot more"}) == nil {
			c.t.Error("an atomic batch made a token")
		}
		c.logIn(guest)
		c.token = "of-a-proxy"
		c.expect(whoAmI, "", 200, "guest")
		c.token = account.TokenPrefix + "WRONG"
		start := time.Now()
		if c.expect(whoAmI, "", 401, "wrong"); time.Since(start) < time.Second {
			c.t.Error("a guess costs nothing")
		}
	})
}

func TestATokenIsShownOnce(t *testing.T) {
	onSwitch(t, func(c *client) {
		c.addRobot()
		c.expect(runCommands, setPriority, 200, "")
		secret := strings.TrimPrefix(c.token, account.TokenPrefix)[:12]
		var said string
		for _, slip := range []string{"config security token delete robot %s", "config security token delete %s", "%s"} {
			_, remarks, _ := c.try(fmt.Sprintf(slip, c.token))
			said += remarks
		}
		c.token += "x"
		c.expect(whoAmI, "", 401, "")
		said += c.run("config security token show; logs audit-log show; events show; running-config show; revisions show; config compare 0")
		backup, _ := c.device.Config.Config().Backup()
		if strings.Contains(said+string(backup), secret) {
			c.t.Errorf("the token is in:\n%s%s", said, backup)
		}
		for _, want := range []string{"by robot (http 192.0.2.1:1234 token ci)", "refused: the token is wrong", "! config security token add robot ci\n", "from 192.0.2.1\n"} {
			if !strings.Contains(said, want) {
				c.t.Errorf("%q is not in:\n%s", want, said)
			}
		}
	})
}

func TestEventStreamEndsWithItsToken(t *testing.T) {
	onSwitch(t, func(c *client) {
		c.addRobot()
		ended := make(chan string, 1)
		go func() { ended <- c.send(c.request("GET /api/v1/events", "")).Body.String() }()
		synctest.Wait()
		c.run("config security token add robot other")
		synctest.Wait()
		c.run("config security token delete robot ci")
		if synctest.Wait(); len(ended) == 0 {
			c.t.Fatal("the stream goes on")
		}
		if body := <-ended; !strings.Contains(body, "token add robot other") || strings.Contains(body, "token delete") {
			c.t.Errorf("the stream was:\n%s", body)
		}
	})
}
