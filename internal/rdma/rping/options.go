// Package rping pings over real RDMA devices, in the protocol of rdma-core's
// rping. The helper program isrsh-rdma holds the C libraries and does the work.
package rping

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// The defaults and limits. Port, size and the largest size are stock rping's.
const (
	DefaultPort    = 7174
	DefaultCount   = 10
	DefaultSize    = 64
	DefaultTimeout = 5 * time.Second
	MaxSize        = 65535
	// MaxCount bounds the pings of one run, over all its connections.
	MaxCount = 1_000_000
	// DefaultClients is how many clients a server takes at once.
	DefaultClients = 256
)

// Options describe a client or a server. What is left zero has its default.
type Options struct {
	// Address is the server's, as an IP address or a host name. A server without one listens on all IPv4 addresses.
	Address string
	// Source is the client's own address. Without one, the routes decide.
	Source string
	// Count is the pings on each connection, and Connections how often the client connects, one after the other.
	// Size is the bytes of a ping. A server ignores Count and Connections, and refuses pings above Size, by default MaxSize.
	Port, Count, Size, Connections int
	// Timeout bounds the making of a connection, and each ping. A server drops a client that is silent for so long.
	Timeout time.Duration
}

// ForClient fills in a client's defaults and checks the values.
func (o Options) ForClient() (Options, error) {
	if o.Address == "" {
		return o, errors.New("the server's address is missing")
	}
	return o.complete(DefaultSize)
}

// ForServer fills in a server's defaults and checks the values.
func (o Options) ForServer() (Options, error) {
	o.Address, o.Count, o.Connections = cmp.Or(o.Address, "0.0.0.0"), 0, 0
	return o.complete(MaxSize)
}

func (o Options) complete(size int) (Options, error) {
	o.Port, o.Count, o.Size = cmp.Or(o.Port, DefaultPort), cmp.Or(o.Count, DefaultCount), cmp.Or(o.Size, size)
	o.Connections, o.Timeout = cmp.Or(o.Connections, 1), cmp.Or(o.Timeout, DefaultTimeout)
	for _, v := range []struct {
		name        string
		value, most int
	}{{"port", o.Port, 65535}, {"size", o.Size, MaxSize}, {"count", o.Count, MaxCount}, {"number of connections", o.Connections, MaxCount / max(o.Count, 1)}} {
		if v.value < 1 || v.value > v.most {
			return o, fmt.Errorf("the %s must be from 1 to %d, not %d", v.name, v.most, v.value)
		}
	}
	if o.Timeout < time.Millisecond || o.Timeout > 24*time.Hour {
		return o, fmt.Errorf("the timeout must be from 1ms to 24h, not %v", o.Timeout)
	}
	return o, nil
}
