package ibsim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"isrsh/internal/ib/mad"
)

// Port is a place on a simulator's fabric. A simulator that is restarted needs a new one.
type Port struct {
	simulator, node string
	receive         atomic.Pointer[func(*mad.Packet)]
	link            *link

	// mu guards the control socket and the rest.
	mu   sync.Mutex
	isSM bool
	// failed is the error of the first Check that failed.
	failed error
}

// link is the sockets of one attachment.
type link struct {
	// guid is that of the port.
	guid          mad.GUID
	control, data *socket
	slot          uint32
	// stock marks ibsim itself.
	stock  bool
	closed atomic.Bool
}

// firstOwnID starts the ids of our clients. The shim takes its process id, which is never this large. ibsim reads it as signed.
const firstOwnID = 1 << 30

// ErrRefused reports a simulator that turned a request down. It gives no reason.
var ErrRefused = errors.New("refused")

// Dial attaches to a running simulator at a node, given by its id or description; "" is the default one.
func Dial(simulator, node string) (*Port, error) {
	if err := CheckName(simulator); err != nil {
		return nil, err
	}
	p := &Port{simulator: simulator, node: node, link: &link{}}
	if err := p.link.open(simulator, node); err != nil {
		p.link.close()
		return nil, err
	}
	go p.read(p.link)
	return p, nil
}

// Reopen attaches anew at the same port, and at no other.
func (p *Port) Reopen() (*Port, error) {
	next, err := Dial(p.simulator, p.node)
	if err == nil && next.link.guid != p.link.guid {
		next.Close()
		return nil, fmt.Errorf("the simulator %q now offers the port %v in place of %v", p.simulator, next.link.guid, p.link.guid)
	}
	return next, err
}

// Check fails if the simulator has ended, even if another has its name by now, or does not answer.
func (p *Port) Check() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failed == nil && p.link.probe() != nil {
		p.failed = fmt.Errorf("the simulator %q has ended or does not answer", p.simulator)
	}
	return p.failed
}

func (l *link) open(simulator, node string) (err error) {
	id := firstOwnID + rand.Uint32N(firstOwnID)
	if l.control, err = bind(address(simulator, "ctl", id)); err != nil {
		return err
	}
	if l.data, err = bind(address(simulator, "in", id)); err != nil {
		return err
	}
	if l.control.connect(address(simulator, "ctl")) != nil {
		return fmt.Errorf("no simulator of the name %q is running", simulator)
	}
	timeout := unix.NsecToTimeval(int64(5 * time.Second))
	for _, s := range []*socket{l.control, l.data} {
		err = cmp.Or(err, s.do(func(d int) error { return unix.SetsockoptTimeval(d, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &timeout) }))
	}
	err = cmp.Or(err, l.control.do(func(d int) error { return unix.SetsockoptTimeval(d, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &timeout) }))
	hello := control{Kind: connect, Length: nameAt + nameSize}
	host.PutUint32(hello.Data[:], id)
	copy(hello.Data[nameAt:][:nameSize-1], node)
	if err = cmp.Or(err, l.ask(&hello)); err != nil {
		return fmt.Errorf("the simulator %q has no such node, no free place, or belongs to another user: %w", simulator, err)
	}
	l.slot = host.Uint32(hello.Data[:])
	vendor, own := control{Kind: getVendor, Length: signatureAt}, control{Kind: getNodeInfo, Length: uint32(len(hello.Data))}
	err = cmp.Or(l.data.connect(address(simulator, "out", l.slot)), l.ask(&vendor), l.ask(&own))
	var info mad.NodeInfo
	mad.Decode(own.Data[:], &info)
	l.guid = info.PortGUID
	l.stock = !bytes.HasPrefix(vendor.Data[signatureAt:], []byte(signature))
	return err
}

func flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// probe fails once the socket that the link was made to is gone.
func (l *link) probe() error {
	if l.stock {
		return l.ask(&control{Kind: getVendor, Length: signatureAt})
	}
	// Our server rations its replies while any client leaves one unread. It ignores this.
	return l.control.send(nil, true)
}

// ask replaces a control message by its reply.
func (l *link) ask(message *control) error {
	message.Slot = l.slot
	if err := l.control.send(message.encode(), true); err != nil {
		return err
	}
	buffer := make([]byte, controlSize+1)
	n, _ := l.control.receive(buffer)
	switch reply, valid := decodeControl(buffer[:n]); {
	case !valid:
		return mad.ErrNoAnswer
	case reply.Kind != message.Kind:
		return ErrRefused
	default:
		*message = reply
		return nil
	}
}

func (l *link) close() {
	l.closed.Store(true)
	for _, s := range []*socket{l.control, l.data} {
		if s != nil {
			s.close()
		}
	}
}

func (p *Port) read(l *link) {
	var packet mad.Packet
	for b := newBatch(packetSize + 1); !l.closed.Load(); {
		n, _ := l.data.receiveBatch(b)
		for i := range n {
			if decodePacket(b.received(i), &packet) {
				p.deliver(&packet)
			}
		}
	}
}

func (p *Port) deliver(packet *mad.Packet) {
	if receive := p.receive.Load(); receive != nil {
		(*receive)(packet)
	}
}

// Listen implements mad.Port.
func (p *Port) Listen(receive func(*mad.Packet)) { p.receive.Store(&receive) }

// Send implements mad.Port.
func (p *Port) Send(packet *mad.Packet) error {
	l, class := p.link, packet.Class()
	// ibsim has no agents for other classes, and passes them on to an OpenSM, which dies of them.
	if l.stock && !class.IsSMP() && class != mad.ClassAdministration && class != mad.ClassPerformance {
		lost := *packet
		lost.Lost = true
		p.deliver(&lost)
		return nil
	}
	// ibsim drops every TrapRepress, and an OpenSM that sent the trap would wait for
	// it for ever. It does pass on a timeout, which lets OpenSM go on.
	if l.stock && packet.Method() == mad.TrapRepress && uint32(packet.TID()) != 0 {
		timeout := *packet
		timeout.SetMethod(mad.GetResp)
		timeout.Lost, packet = true, &timeout
	}
	var wire [packetSize]byte
	encodePacket(&wire, packet)
	switch err := l.data.send(wire[:], true); {
	case err == nil:
		return nil
	case l.closed.Load():
		return net.ErrClosed
	case errors.Is(err, unix.EAGAIN):
		return fmt.Errorf("the simulator %q has stopped reading", p.simulator)
	default:
		return fmt.Errorf("the simulator %q has ended", p.simulator)
	}
}

// SendAll implements mad.BatchSender. It leaves to Send what stock ibsim needs changed, and what failed.
func (p *Port) SendAll(packets []mad.Packet) error {
	b := sendBatches.Get().(*batch)
	defer sendBatches.Put(b)
	for len(packets) > 0 {
		count := 0
		for ; count < min(len(packets), batchSize) && packets[count].Class() == mad.ClassAdministration; count++ {
			encodePacket((*[packetSize]byte)(b.buffers[count][:]), &packets[count])
		}
		sent, err := p.link.data.sendBatch(b, count)
		if err != nil || count == 0 {
			if err := p.Send(&packets[sent]); err != nil {
				return err
			}
			sent++
		}
		packets = packets[sent:]
	}
	return nil
}

// SetIsSM implements mad.Port.
func (p *Port) SetIsSM(present bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.setIsSM(present)
}

func (p *Port) setIsSM(present bool) error {
	if present == p.isSM {
		return nil // ibsim would take the announcement of another manager on this port away
	}
	message := control{Kind: setIsSM, Length: 4}
	host.PutUint32(message.Data[:], flag(present))
	err := p.link.ask(&message)
	if errors.Is(err, ErrRefused) {
		return errors.New("another subnet manager runs on this port; start with --attach at another node")
	}
	p.isSM = present && err == nil
	return err
}

// Close implements mad.Port.
func (p *Port) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch l := p.link; {
	case l.closed.Load():
		return nil
	case p.failed != nil:
		// One that only hangs frees the place when it goes on.
		_ = l.control.send((&control{Kind: disconnect, Slot: l.slot}).encode(), false)
	default:
		// A simulator that is gone needs no goodbye.
		_ = p.setIsSM(false)
		_ = l.ask(&control{Kind: disconnect})
	}
	p.link.close()
	return nil
}
