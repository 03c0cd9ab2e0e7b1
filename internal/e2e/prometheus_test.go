package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

func shippedForPrometheus(name string) string {
	return filepath.Join(testkit.Root(), "docs", "prometheus", name)
}

func TestAlertRules(t *testing.T) {
	t.Parallel()
	promtool, tests := testkit.Program(t, "promtool"), shippedForPrometheus("alerts-test.yml")
	succeed(t, exec.Command(promtool, "check", "rules", "--lint-fatal", shippedForPrometheus("alerts.yml")))
	succeed(t, exec.Command(promtool, "test", "rules", tests))
	for _, alert := range regexp.MustCompile(`- alert: (\w+)`).FindAllSubmatch(must(os.ReadFile(shippedForPrometheus("alerts.yml"))), -1) {
		wantAll(t, string(must(os.ReadFile(tests))), "- alertname: "+string(alert[1]))
	}
}

// prometheus is a real one, which scrapes a server and follows our rules.
type prometheus struct {
	t       *testing.T
	address string
}

func startPrometheus(t *testing.T, s server) prometheus {
	t.Helper()
	options := writeFile(t, "prometheus.yml", fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs:
  - job_name: isrsh
    basic_auth: {username: guest, password: voltaire}
    static_configs: [{targets: [%q]}]
`, shippedForPrometheus("alerts.yml"), s.address("http")))
	d := startDaemon(t, exec.Command(testkit.Program(t, "prometheus"), "--config.file", options, "--storage.tsdb.path", t.TempDir(), "--web.listen-address", "127.0.0.1:0"))
	d.await(t, "Server is ready")
	d.await(t, `"Listening on"`)
	return prometheus{t, regexp.MustCompile(`"Listening on" address=(\S+)`).FindStringSubmatch(d.output.String())[1]}
}

// query returns the labels of each series in the answer.
func (p prometheus) query(expression string) (series []map[string]string) {
	p.t.Helper()
	response, err := http.PostForm("http://"+p.address+"/api/v1/query", url.Values{"query": {expression}})
	if err != nil {
		p.t.Fatal(err)
	}
	defer response.Body.Close()
	var answer struct {
		Error string
		Data  struct {
			Result []struct{ Metric map[string]string }
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || answer.Error != "" {
		p.t.Fatalf("%s: %v %s", expression, err, answer.Error)
	}
	for _, result := range answer.Data.Result {
		series = append(series, result.Metric)
	}
	return series
}

func (p prometheus) await(expression string) (series []map[string]string) {
	p.t.Helper()
	eventually(p.t, "data from "+expression, func() bool {
		series = p.query(expression)
		return len(series) > 0
	})
	return series
}

// TestPrometheus takes the shipped rules and dashboard through a pulled cable and a first burst of errors.
func TestPrometheus(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024", "--http", ":0")
	s.run("config pm interval set 1; emulator traffic add node[001-002] node003")
	p := startPrometheus(t, s)
	p.await(`count_over_time(isrsh_port_all_errors_total{panel="P1"}[1m]) > 1 and on () isrsh_last_check_timestamp_seconds`)
	if alerts := p.query(`ALERTS{alertstate="firing"}`); alerts != nil {
		t.Errorf("a sound fabric has alerts: %v", alerts)
	}

	s.run("emulator link down P9; emulator counter add P1 SymbolErrorCounter 300")
	for alert, want := range map[string]string{"IsrshLinkDown": "P9 node009 HCA-1 1", "IsrshPortErrors": "P1 node001 HCA-1 1"} {
		firing := p.await(fmt.Sprintf(`ALERTS{alertname=%q,alertstate="firing"}`, alert))
		if got := firing[0]; len(firing) != 1 || got["panel"]+" "+got["peer"]+" "+got["peer_port"] != want {
			t.Errorf("%s should fire once, for %s: %v", alert, want, firing)
		}
	}
	p.await(`ALERTS{alertname="IsrshAlarm",severity="warning"}`)
	p.await(`absent(ALERTS{alertname=~"IsrshDown|Isrsh.*Stopped|IsrshPortsUnread"})`)

	// The rules' unit tests would pass with a metric that we do not have.
	for _, name := range regexp.MustCompile(`isrsh_\w+`).FindAllString(string(must(os.ReadFile(shippedForPrometheus("alerts.yml")))), -1) {
		p.await(name)
	}
	p.runDashboard()
	lint := exec.Command(testkit.Program(t, "promtool"), "check", "metrics")
	lint.Stdin = strings.NewReader(s.metrics())
	succeed(t, lint)

	s.run("emulator link up P9")
	p.await(`absent(ALERTS{alertname="IsrshLinkDown"})`)
}

// runDashboard fills in the variables as Grafana would, and wants data from every query.
func (p prometheus) runDashboard() {
	p.t.Helper()
	var dashboard struct {
		Templating struct {
			List []struct{ Name, Type, Query, Regex string }
		}
		Panels []struct {
			Title   string
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	if err := json.Unmarshal(must(os.ReadFile(shippedForPrometheus("dashboard.json"))), &dashboard); err != nil || len(dashboard.Panels) == 0 {
		p.t.Fatal("the dashboard has no panels: ", err)
	}
	values := map[string]string{"__rate_interval": "1m", "__range": "12h"}
	fill := func(query string) string { return os.Expand(query, func(name string) string { return values[name] }) }
	for _, v := range dashboard.Templating.List {
		if found := regexp.MustCompile(`^label_values\((.*), (\w+)\)$`).FindStringSubmatch(v.Query); found != nil {
			values[v.Name] = p.await(fill(found[1]))[0][found[2]]
		} else if query, found := strings.CutPrefix(v.Query, "query_result"); found {
			// Of the nodes, the switch is the one with errors.
			chosen := p.await("topk(1, " + fill(query) + ")")[0]
			line := fmt.Sprintf("{guid=%q, node=%q}", chosen["guid"], chosen["node"])
			pattern := regexp.MustCompile(strings.Trim(v.Regex, "/"))
			values[v.Name] = pattern.FindStringSubmatch(line)[pattern.SubexpIndex("value")]
		} else if v.Type != "datasource" {
			p.t.Fatalf("the variable %s is of a kind that this test cannot fill", v.Name)
		}
	}
	for _, panel := range dashboard.Panels {
		if len(panel.Targets) == 0 {
			p.t.Errorf("%q has no query", panel.Title)
		}
		for _, target := range panel.Targets {
			series := p.await(fill(target.Expr))[0]
			for _, label := range regexp.MustCompile(`{{(\w+)}}`).FindAllStringSubmatch(target.LegendFormat, -1) {
				if series[label[1]] == "" {
					p.t.Errorf("the legend of %q names %s, which %v lacks", panel.Title, label[1], series)
				}
			}
		}
	}
}

// BenchmarkScrape reads the metrics of 11,664 hosts, compressed as Prometheus asks for them.
func BenchmarkScrape(b *testing.B) {
	s := serveWith(b, isrshPath(), b.TempDir(), "--fabric", "fattree:36:3", "--http", ":0")
	s.run("config health background-check set disable; counters show | count; config pm pm disable")
	s.metrics() // the first also checks the password
	for b.Loop() {
		before := s.cpuSeconds()
		page := s.metrics()
		b.ReportMetric(s.cpuSeconds()-before, "s-CPU")
		b.ReportMetric(float64(strings.Count(page, "\nisrsh_")), "series")
		b.ReportMetric(float64(len(page))/(1<<20), "MiB")
	}
}
