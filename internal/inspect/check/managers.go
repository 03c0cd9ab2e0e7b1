package check

import (
	"fmt"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
)

func (e *evidence) managersIn(state mad.SMState) (found []survey.Manager) {
	for _, m := range e.known.Managers {
		if m.State == state {
			found = append(found, m)
		}
	}
	return found
}

func (e *evidence) lacksMaster() bool {
	return e.known.Managers != nil && len(e.managersIn(mad.SMMaster)) == 0
}

// rootCause is an impact that ranks the lack of a master above all that follows from it.
const rootCause = 1 << 24

func judgeManagers(e *evidence) (findings []health.Finding) {
	if e.known.Managers == nil {
		return nil
	}
	findings = judgePrefixes(e)
	hosts, masters, standbys := e.hostPorts(), e.managersIn(mad.SMMaster), e.managersIn(mad.SMStandby)
	for _, end := range e.silentManagers {
		f := cured(health.ManagerSilent.At(health.AtPort(e.Directory, end), "%s announces a subnet manager that does not answer", e.Port(end)), rootCause, "restart or stop the subnet manager there")
		if len(masters) > 0 {
			f = cured(f, hosts, f.Remedy).Rated(event.Warning)
		}
		findings = append(findings, f)
	}
	switch {
	case len(masters) == 0 && len(e.silentManagers) == 0:
		return append(findings, cured(health.NoMaster.At(health.WholeSubnet, "%s", e.withoutMaster()), rootCause,
			"start a subnet manager: opensm, UFM, the one in a managed switch, or isrsh serve"))
	case len(masters) > 1:
		return append(findings, cured(health.SeveralMasters.At(e.atManagers(masters), "%d subnet managers are master at once: %s", len(masters), e.listManagers(masters)), hosts,
			"stop all but one; they elect a master only if they have the same SM_Key"))
	case len(masters) == 0:
		return findings
	}
	master := masters[0]
	for _, standby := range standbys {
		if standby.Priority > master.Priority {
			both := []survey.Manager{standby, master}
			return append(findings, cured(health.MasterOutranked.At(e.atManagers(both), "the standby %s outranks the master %s", e.listManagers(both[:1]), e.listManagers(both[1:])), hosts,
				"give both the same SM_Key so that the master hands over, or give the master the higher priority"))
		}
	}
	if len(standbys) == 0 && !e.known.OnlyMaster {
		findings = append(findings, cured(health.NoStandby.At(e.atManagers(masters), "the master %s has no standby", e.listManagers(masters)), hosts,
			"run a second subnet manager elsewhere, with the same settings and a lower priority"))
	}
	return append(findings, e.strangers(master)...)
}

func (e *evidence) withoutMaster() string {
	lid, unseen := e.Subnet.UnseenMaster()
	switch {
	case e.isTwin:
		return "no subnet manager was master"
	case unseen:
		return fmt.Sprintf("the ports' subnet manager at LID %d does not answer, perhaps behind %s", lid, e.Port(e.Subnet.Silent[0]))
	case !e.isConfigured():
		return "no subnet manager is master, and no link is Active: the fabric carries no data"
	default:
		return "no subnet manager is master: the routes stay as they are, and no host can join or look up a path"
	}
}

// atManagers is the whole subnet, which all hosts depend on, under the managers' names.
func (e *evidence) atManagers(some []survey.Manager) health.Place {
	place := health.WholeSubnet
	place.Source = e.listManagers(some)
	return place
}

func (e *evidence) listManagers(some []survey.Manager) string {
	var words []string
	for _, m := range some {
		name := m.PortGUID.String()
		if end, present := e.ResolveGUID(m.PortGUID); present {
			name = e.Name(end.Node)
		}
		if !e.known.OnlyMaster {
			name += fmt.Sprintf(" (priority %d)", m.Priority)
		}
		words = append(words, name)
	}
	return strings.Join(words, " and ")
}
