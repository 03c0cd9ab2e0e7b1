package mad

import "slices"

// MaxMKeys is how many M_Keys a client holds: the one in use, and earlier ones that a port may still want.
const MaxMKeys = 8

// UseMKey sets the key that SMPs carry. The keys before it stay in use for retries.
func (c *Client) UseMKey(key uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holdKeys(append([]uint64{key}, c.keys...))
}

// AddEarlierMKeys adds keys for retries, the latest first.
func (c *Client) AddEarlierMKeys(keys ...uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holdKeys(slices.Concat(c.keys, keys))
}

// holdKeys drops an earlier key of 0, since a port with that admits any.
func (c *Client) holdKeys(keys []uint64) {
	c.keys = []uint64{keys[0]}
	for _, key := range keys[1:] {
		if key != 0 && len(c.keys) < MaxMKeys && !slices.Contains(c.keys, key) {
			c.keys = append(c.keys, key)
		}
	}
}

// MKeys returns the keys that the client holds, the one in use first. The caller must not change them.
func (c *Client) MKeys() []uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.keys
}

// HoldsMKey reports whether the client may manage a port that has this key.
func (c *Client) HoldsMKey(key uint64) bool { return key == 0 || slices.Contains(c.MKeys(), key) }

// keyOrder is the keys with which one request is tried.
type keyOrder struct {
	all []uint64
	// likely indexes the key that the port is believed to have.
	likely int
}

// A wrong key is a violation, which the port reports. So loss is ruled out first, and later every second try keeps the likely key.
const triesBeforeOtherKeys = 2

func (k keyOrder) tries() int {
	others := max(len(k.all)-1, 0)
	return max(maxTries, triesBeforeOtherKeys+2*others) + 2*others
}

func (k keyOrder) at(try int) uint64 {
	others, turn := len(k.all)-1, try-triesBeforeOtherKeys
	if turn < 0 || turn%2 == 1 || turn/2 >= 2*others {
		return k.all[k.likely]
	}
	return k.all[(k.likely+1+turn/2%others)%len(k.all)]
}
