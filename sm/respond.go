package sm

import (
	"context"
	"encoding/binary"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
)

// receive gets what arrives unasked. It runs on the port's goroutine and must not wait.
func (m *Manager) receive(p *mad.Packet) {
	if p.IsResponse() {
		return
	}
	if p.Class() == mad.ClassAdministration {
		if admin := m.admin.Load(); admin != nil {
			admin.Receive(p)
		} else if m.Snapshot().State == mad.SMMaster {
			m.early.keep(p)
			m.early.passTo(m.admin.Load()) // in case it has started meanwhile
		}
		return
	}
	if p.Class() == mad.ClassSubnet && p.Method() == mad.Trap && p.Attr() == mad.AttrNotice {
		var notice mad.Notice
		if p.Load(&notice); notice.Generic && (notice.Trap == mad.TrapLinkChange || notice.Trap == mad.TrapLocalChange) {
			lid, fromManager := notice.IssuerLID, announcesManager(&notice)
			m.inbox.post(func(o *orders) {
				// Another master may have changed everything, even whose LID this is.
				if o.trap(lid); fromManager {
					o.depth |= Rediscover
				}
			})
		}
	}
	select {
	case m.incoming <- *p:
	default: // the sender will try again
	}
}

func announcesManager(notice *mad.Notice) bool {
	const capabilitiesAt = 6
	return notice.Trap == mad.TrapLocalChange && binary.BigEndian.Uint32(notice.Details[capabilitiesAt:])&mad.CapIsSM != 0
}

// respond answers requests, also while a sweep is under way.
func (m *Manager) respond(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case p := <-m.incoming:
			m.activity.Add(1)
			m.answer(&p)
		}
	}
}

func (m *Manager) answer(p *mad.Packet) {
	switch {
	case !p.Class().IsSMP():
		return
	case p.Method() == mad.Trap:
		m.reportViolation(p)
		m.forwardTrap(p)
		p.Answer(0)
		p.SetMKey(settings.MKey.Get(m.inbox.config()))
	case p.Attr() != mad.AttrSMInfo:
		p.Answer(mad.StatusBadAttribute)
	case !m.answerSMInfo(p):
		return
	}
	_ = m.client.Port().Send(p) // a requester that hears nothing asks again
}

// answerSMInfo turns a Get or Set into its response, and reports whether to send it.
func (m *Manager) answerSMInfo(p *mad.Packet) bool {
	var asker mad.SMInfo
	p.Load(&asker)
	own, status := m.info(), mad.Status(0)
	// OpenSM asks without giving its own SM_Key, and ignores a manager that keeps
	// its key back. So what guards the key is the M_Key, as in OpenSM.
	mkey := settings.MKey.Get(m.inbox.config())
	switch trusted := m.trusts(asker); {
	case p.Method() == mad.Get && !trusted && (asker.Key != 0 || mkey != 0 && p.MKey() != mkey):
		own.Key = 0
	case p.Method() == mad.Get:
	case p.Method() != mad.Set || !trusted:
		return false
	case !accepts(own.State, p.Modifier()), p.Modifier() == mad.SMHandover && m.isHeldBack(m.Snapshot()):
		status = mad.StatusBadValue
	case p.Modifier() != mad.SMAcknowledge:
		m.inbox.post(func(o *orders) { o.command, o.commander = p.Modifier(), asker.GUID })
	}
	clear(p.Data())
	p.Store(&own)
	p.Answer(status)
	return true
}

// accepts reports whether a command is valid in a state (14.4.1).
func accepts(state mad.SMState, command uint32) bool {
	switch command {
	case mad.SMHandover, mad.SMAcknowledge:
		return state == mad.SMStandby || state == mad.SMMaster
	case mad.SMDisable, mad.SMDiscover:
		return state == mad.SMStandby
	case mad.SMGoStandby:
		return state == mad.SMNotActive
	default:
		return false
	}
}
