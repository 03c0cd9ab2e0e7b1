package traps

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/gosnmp/gosnmp"

	"isrsh/internal/snmp"
)

// An inform is sent so often, and each wait is twice the one before.
const attempts, firstWait = 4, time.Second

var (
	errNoAnswer  = errors.New("no answer")
	errNobody    = errors.New("nothing listens there")
	errNewEngine = errors.New("the manager keeps refusing the engine id or time that it gave")
)

func (l *link) inform(ctx context.Context, p *gosnmp.SnmpPacket) error {
	for attempt := 1; ; attempt++ {
		deadline := time.Now().Add(firstWait << (attempt - 1))
		err := l.exchange(p, deadline)
		// One report gives the engine's id, and another may give its time.
		for reports := 0; reports < 2 && errors.Is(err, errNewEngine); reports++ {
			err = l.exchange(p, deadline)
		}
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			err = errNoAnswer
		case errors.Is(err, syscall.ECONNREFUSED):
			err = errNobody
		case !errors.As(err, new(syscall.Errno)):
			return err // acknowledged, or refused for good
		}
		if attempt == attempts {
			return err
		}
		l.retrying(err)
		if !errors.Is(err, errNoAnswer) {
			select {
			case <-time.After(time.Until(deadline)):
			case <-l.retiring: // a batch need not wait for a manager that is known to be away
				return err
			case <-ctx.Done():
				return err
			}
		}
	}
}

// exchange sends the inform, or a probe for the manager's engine, and waits for the reply.
func (l *link) exchange(inform *gosnmp.SnmpPacket, deadline time.Time) error {
	p := inform
	if peer := l.peer.Now(); p.Version == gosnmp.Version3 && peer.ID == "" {
		p = &gosnmp.SnmpPacket{PDUType: gosnmp.GetRequest, MsgID: newID(), RequestID: newID(), MsgFlags: gosnmp.Reportable}
		snmp.Unsigned(p, snmp.Stamp{}, "")
	} else if p.Version == gosnmp.Version3 {
		p.MsgID = newID()
		l.user.Secure(p, peer, l.user.Level()|gosnmp.Reportable)
	}
	if err := errors.Join(l.conn.SetReadDeadline(deadline), l.write(p)); err != nil {
		return err
	}
	if l.buffer == nil {
		l.buffer = make([]byte, snmp.MostDatagram)
	}
	for {
		size, err := l.conn.Read(l.buffer)
		if err != nil {
			return err
		}
		h, err := snmp.ReadHeader(l.buffer[:size])
		if err != nil || h.Version != p.Version {
			continue
		}
		switch reply, err := h.Decode(l.buffer[:size], l.user); {
		case err != nil:
		case reply.PDUType == gosnmp.Report && h.ID == p.MsgID && len(reply.Variables) > 0:
			return l.heed(h, reply.Variables[0].Name)
		case reply.PDUType != gosnmp.GetResponse || reply.RequestID != inform.RequestID || h.Level() != inform.MsgFlags&gosnmp.AuthPriv:
		case reply.Error != gosnmp.NoError:
			return fmt.Errorf("the manager answered %v", reply.Error)
		default:
			return nil
		}
	}
}

// heed acts on a report, which names the counter of its reason.
func (l *link) heed(h snmp.Header, counter string) error {
	oid, _ := snmp.ParseOID(counter)
	if !oid.Under(snmp.USMStats) || len(oid) == len(snmp.USMStats) {
		return fmt.Errorf("the manager reported %.60s", counter)
	}
	switch reason := snmp.Outcome(oid[len(snmp.USMStats)]); {
	case reason == snmp.UnknownEngine, reason == snmp.Untimely && h.Level() != gosnmp.NoAuthNoPriv, h.Engine.ID != l.peer.Now().ID:
		l.peer = snmp.ClockAt(h.Engine)
		return errNewEngine
	default:
		return fmt.Errorf("the manager refused it: %v", min(max(reason, snmp.LowSecurity), snmp.WrongKey))
	}
}
