package sa

import (
	"context"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// request is a datagram, who sent it, and the fabric from which it is answered.
type request struct {
	mad.Packet
	*view
	// named has the components that are yet to be compared with each record.
	named mad.Components
	from  topology.End
	// function is the GUID of the SR-IOV function that asks, or 0 if the port itself does.
	function mad.GUID
	trusted  bool
	// background marks a request that has left the goroutine of serve.
	background bool
}

func (r *request) requester() mad.GUID { return r.guid(r.from) }

// sees reports whether the requester may learn of a port.
func (r *request) sees(e topology.End) bool { return r.trusted || r.connects(r.requester(), r.guid(e)) }

// subject is what can be done with one attribute. Any of the functions may be nil.
type subject struct {
	kind *mad.RecordKind
	list func(*Server, context.Context, *query) mad.Status
	// set and delete run under the server's lock, and return the record of the response.
	set, delete func(*Server, *request) (mad.Record, mad.Status)
	// gids returns the GIDs of ports that a request names.
	gids func(*request) [2]mad.GID
	// slow marks a list that asks the fabric.
	slow bool
}

var subjects = func() map[mad.Attr]subject {
	byAttr := map[mad.Attr]subject{}
	for _, s := range []subject{
		{kind: new(mad.SAInfo).Kind(), list: (*Server).listClassInfo},
		{kind: new(mad.NodeRecord).Kind(), list: (*Server).listNodes},
		{kind: new(mad.PortInfoRecord).Kind(), list: (*Server).listPorts},
		{kind: new(mad.LinkRecord).Kind(), list: (*Server).listLinks},
		{kind: new(mad.SwitchInfoRecord).Kind(), list: (*Server).listSwitches},
		{kind: new(mad.PathRecord).Kind(), list: (*Server).listPaths, gids: pathGIDs},
		{kind: new(mad.LFTRecord).Kind(), list: (*Server).listLinearTables},
		{kind: new(mad.SMInfoRecord).Kind(), list: (*Server).listManagers, slow: true},
		{kind: new(mad.MFTRecord).Kind(), list: (*Server).listMulticastTables, slow: true},
		{kind: new(mad.PKeyRecord).Kind(), list: (*Server).listPKeyTables, slow: true},
		{kind: new(mad.SLToVLRecord).Kind(), list: (*Server).listLaneMaps, slow: true},
		{kind: new(mad.ArbitrationRecord).Kind(), list: (*Server).listArbitrationTables, slow: true},
		{kind: new(mad.GUIDInfoRecord).Kind(), list: (*Server).listGUIDTables, slow: true},
		{kind: new(mad.MemberRecord).Kind(), list: (*Server).listMembers, set: (*Server).join, delete: (*Server).leave, gids: memberGIDs},
		{kind: new(mad.ServiceRecord).Kind(), list: (*Server).listServices, set: (*Server).register, delete: (*Server).deregister, gids: serviceGIDs},
		{kind: new(mad.InformRecord).Kind(), list: (*Server).listSubscriptions},
		{kind: new(mad.InformInfo).Kind(), set: (*Server).subscribe},
	} {
		byAttr[s.kind.Attr] = s
	}
	return byAttr
}()

// handle reports false, having done nothing, for a request that must wait until more of the fabric is known.
func (s *Server) handle(ctx context.Context, p *mad.Packet) bool {
	r, subject := &request{Packet: *p, named: p.Components()}, subjects[p.Attr()]
	s.mu.Lock()
	ready := r.identify(s.view) && !s.awaitsAliases(r, subject)
	s.mu.Unlock()
	if !ready {
		return false
	}
	if status := s.admit(r); status != 0 {
		s.refuse(r, status)
		return true
	}
	switch method := r.Method(); {
	case method == mad.Get && subject.list != nil && !subject.slow:
		s.get(ctx, r, subject)
	case (method == mad.Get || method == mad.GetTable) && subject.list != nil:
		s.startTransfer(r, subject)
	case r.changesAliases():
		s.inBackground(r, func(ctx context.Context, _ <-chan mad.RMPP) { s.changeAliases(ctx, r) })
	case method == mad.Set && subject.set != nil:
		return s.change(r, subject.set)
	case method == mad.Delete && subject.delete != nil:
		return s.change(r, subject.delete)
	case method == mad.Get || method == mad.GetTable || method == mad.Set || method == mad.Delete:
		s.refuse(r, mad.StatusBadAttribute)
	default:
		s.refuse(r, mad.StatusBadMethod)
	}
	return true
}

// identify finds out who asks. It reports false for a port whose link came up in a sweep that is not over.
func (r *request) identify(v *view) (known bool) {
	r.view = v
	r.from, known = v.byLID.Owner(int(r.SLID))
	if guid := mad.GID(r.GID).GUID(); known && guid != 0 && guid != r.requester() {
		r.function = guid
	}
	return known
}

// admit checks the headers and the key.
func (s *Server) admit(r *request) mad.Status {
	r.trusted = r.SMKey() != 0
	switch h := r.RMPP(); {
	case r.BaseVersion() != 1 || r.ClassVersion() != mad.SAVersion:
		return mad.StatusBadVersion
	case h.Active && h.First != h.Last:
		return mad.StatusInvalidRequest // no request served here needs a second segment
	case r.trusted && r.SMKey() != s.TrustedKey():
		s.noteWrongKey(r.requester())
		return mad.StatusDenied
	default:
		return 0
	}
}

// change takes the view anew under the lock, so that nothing is stored for a port that Update has just dropped.
func (s *Server) change(r *request, apply func(*Server, *request) (mad.Record, mad.Status)) (handled bool) {
	s.mu.Lock()
	if !r.identify(s.view) {
		s.mu.Unlock()
		return false
	}
	record, status := apply(s, r)
	s.mu.Unlock()
	s.answer(r, record, status)
	return true
}

// answer sends the record, or else a status that is not 0.
func (s *Server) answer(r *request, record mad.Record, status mad.Status) {
	if status != 0 {
		s.refuse(r, status)
		return
	}
	s.respond(r, 0, record.Kind().Size, func(response *mad.Packet) { response.Store(record) })
}

// response returns an empty one, which keeps the request's SL, P_Key index and global route header.
func (r *request) response(status mad.Status, recordSize int) mad.Packet {
	p := r.Packet
	p.Answer(status)
	p.SetRMPP(mad.RMPP{})
	p.SetSMKey(0)
	p.SetRecordSize(recordSize)
	clear(p.Data())
	return p
}

func (s *Server) refuse(r *request, status mad.Status) { s.respond(r, status, 0, func(*mad.Packet) {}) }

// respond sends a response of one datagram, or leaves it for serve to send with others.
func (s *Server) respond(r *request, status mad.Status, recordSize int, fill func(*mad.Packet)) {
	if r.background {
		response := r.response(status, recordSize)
		fill(&response)
		s.send(&response)
		return
	}
	s.outbox = append(s.outbox, r.response(status, recordSize))
	fill(&s.outbox[len(s.outbox)-1])
}

func (s *Server) send(p *mad.Packet) {
	_ = s.Client.Port().Send(p) // a requester that hears nothing asks again
}

// seesPartition reports whether the requester may learn of a partition's groups and services.
func (r *request) seesPartition(pkey uint16) bool {
	return r.trusted || r.partitionOf(r.requester(), pkey) != nil
}

// actsFor finds the port of a GID. A port speaks for itself and its aliases, a
// function for itself, and only a trusted requester for others.
func (r *request) actsFor(gid mad.GID) (topology.End, mad.Status) {
	switch end, found := r.owner(gid); {
	case !found:
		return end, mad.StatusInvalidGID
	case !r.trusted && (end != r.from || r.function != 0 && r.function != gid.GUID()):
		return end, mad.StatusDenied
	default:
		return end, 0
	}
}
