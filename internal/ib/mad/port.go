package mad

// Port is a place on a fabric at which datagrams leave and arrive. It is all
// that management code knows of the fabric, emulated or real.
type Port interface {
	// Send transmits a copy of p, and may be called from many goroutines. A
	// request that gets no answer either comes back marked Lost or just vanishes.
	Send(p *Packet) error
	// Listen names the function that gets each arriving packet; call it once,
	// before Send. The function must not block, nor keep the packet. It may be
	// called from any goroutine, even from within Send.
	Listen(receive func(p *Packet))
	// SetIsSM announces or withdraws a subnet manager at this port. Traps and
	// requests for managers arrive only while one is announced.
	SetIsSM(present bool) error
	Close() error
}
