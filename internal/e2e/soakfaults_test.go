package e2e

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"time"
)

// fault is a command, and the commands that mend what it leaves broken.
type fault struct {
	cause  string
	repair []string
}

// lossEnds follows each loss of datagrams within a second: under so many clients, a lasting one makes every sweep slow.
const lossEnds = "emulator loss set 0"

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// cableFault is one of a link or a node, or some traffic.
func cableFault(r *rand.Rand) fault {
	host := func() string { return fmt.Sprintf("node%03d", 1+r.IntN(96)) }
	from := 1 + r.IntN(48)
	lineChip := fmt.Sprintf("L%d/C%d", 1+r.IntN(4), 1+r.IntN(2))
	inner := fmt.Sprintf("%s %d", lineChip, 1+r.IntN(12))
	link := oneOf(r, inner, inner, host()+" 1")
	node := oneOf(r, host(), lineChip, fmt.Sprintf("S%d/C1", 1+r.IntN(4)))
	down := fault{"emulator link down " + link, []string{"emulator link up " + link}}
	return oneOf(r, down, down, down,
		fault{"emulator link width " + link + " 1x", []string{"emulator link width " + link + " 4x"}},
		fault{"emulator node down " + node, []string{"emulator node up " + node}},
		fault{"emulator node mute " + node, []string{"emulator node up " + node}},
		fault{cause: "emulator link flap " + link + " 2"},
		fault{"emulator traffic pattern " + oneOf(r, "shift", "random"), []string{"emulator traffic clear"}},
		fault{cause: fmt.Sprintf("utilities rdma-ping node%03d node%03d", from, from+1+r.IntN(48))},
	)
}

// moduleFault is one of the chassis, or some maintenance.
func moduleFault(r *rand.Rand) fault {
	board := fmt.Sprint(oneOf(r, "L", "S"), 1+r.IntN(4))
	module := oneOf(r, board, board, oneOf(r, "sMB1", "sMB2", "CTRL1", "PS1", "PS2", "FAN1"))
	pull, insert := "emulator module pull "+module, "emulator module insert "+module
	return oneOf(r,
		fault{pull, []string{insert}},
		fault{pull, []string{insert}},
		fault{"emulator module fail " + module, []string{pull, insert}},
		fault{cause: "maintenance module reset " + board},
		fault{cause: "maintenance module replace " + module},
		fault{cause: oneOf(r, "maintenance smb failover", "reload")},
	)
}

// agentFault is one of the management datagrams, or a host's IPoIB that comes or goes.
func agentFault(r *rand.Rand) fault {
	host := fmt.Sprintf("node%03d", 1+r.IntN(96))
	chip := fmt.Sprintf("L%d/C%d", 1+r.IntN(4), 1+r.IntN(2))
	onAgent := func(verb, node string, value any) fault {
		return fault{fmt.Sprint("emulator agent ", verb, " ", node, " ", value), []string{"emulator agent reset all"}}
	}
	return oneOf(r,
		onAgent("delay", host, 50), onAgent("delay", chip, 2), onAgent("buffer", chip, 4),
		onAgent("refuse", chip, oneOf(r, "portinfo 3", "portinfo 20", "nodedesc", "switchinfo", "lft", "mft", "pkeys")),
		onAgent("refuse", host, oneOf(r, "portinfo", "pkeys")),
		fault{fmt.Sprint("emulator loss set 20 seed ", r.IntN(1000)), []string{lossEnds}},
		fault{cause: "emulator ipoib up " + host},
	)
}

// inTheWay are the refusals that an earlier fault explains.
var inTheWay = regexp.MustCompile("is empty|is taken|has failed|is the only working|no other working|stands by|management sits on|the ping fails")

// hand makes and mends faults of one sort.
type hand struct {
	random *rand.Rand
	choose func(*rand.Rand) fault
	// repairs are those still owed.
	repairs [][]string
	// diary tells what was done in this round.
	diary []string
}

func (h *hand) work(t *testing.T, s *soak) {
	t.Helper()
	const steps, pause = 8, 150 * time.Millisecond
	for range steps {
		f, mend := h.choose(h.random), h.random.IntN(3) == 0
		if mend && len(h.repairs) > 0 {
			if h.run(t, s, h.repairs[0]...) {
				h.repairs = h.repairs[1:]
			}
		} else if done := h.run(t, s, f.cause); slices.Contains(f.repair, lossEnds) {
			time.Sleep(time.Second)
			h.run(t, s, lossEnds)
		} else if done && f.repair != nil {
			h.repairs = append(h.repairs, f.repair)
		}
		time.Sleep(pause)
	}
}

func (h *hand) mendAll(t *testing.T, s *soak) {
	t.Helper()
	for _, repair := range slices.Backward(h.repairs) {
		h.run(t, s, repair...)
	}
	h.repairs = nil
}

// run reports whether the last of the commands was carried out.
func (h *hand) run(t *testing.T, s *soak, lines ...string) (done bool) {
	t.Helper()
	for _, line := range lines {
		refusal := s.try(t, line).Error
		h.diary = append(h.diary, fmt.Sprint(time.Now().Format("15:04:05.000 "), line, "  ", refusal))
		if done = refusal == ""; !done && !inTheWay.MatchString(refusal) {
			t.Errorf("%s: %s", line, refusal)
		}
	}
	return done
}
