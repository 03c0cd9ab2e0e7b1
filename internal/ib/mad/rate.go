package mad

// Rate is a link's nominal rate as path and multicast records encode it. The
// codes are not in the order of their rates.
type Rate uint8

// Rate10 is 10 Gb/s, the rate of a 4X SDR link.
const Rate10 Rate = 3

var rates = [...]int{
	2: 2500, 10_000, 30_000, 5000, 20_000, 40_000, 60_000, 80_000, 120_000, 14_000, 56_000, 112_000, 168_000,
	25_000, 100_000, 200_000, 300_000, 28_000, 50_000, 400_000, 600_000, 800_000, 1_200_000,
}

// Mbps returns the rate, or 0 for an invalid code.
func (r Rate) Mbps() int {
	if int(r) >= len(rates) {
		return 0
	}
	return rates[r]
}

// RateUpTo returns the highest rate that does not exceed mbps, or 0 if there is none.
func RateUpTo(mbps int) (best Rate) {
	for code, rate := range rates {
		if rate <= mbps && rate > rates[best] {
			best = Rate(code)
		}
	}
	return best
}

// Selector says how a request means an MTU, a rate or a packet lifetime.
type Selector uint8

// The selectors. Responses always say Exactly.
const (
	GreaterThan Selector = iota
	LessThan
	Exactly
	Best
)

// Selected is a value and its selector, which share a byte.
type Selected[T ~uint8] struct {
	Selector Selector
	Value    T
}

// Exact returns a value with the selector Exactly.
func Exact[T ~uint8](value T) Selected[T] { return Selected[T]{Exactly, value} }

// SelectedFrom splits a byte as it is on the wire.
func SelectedFrom[T ~uint8](b uint8) Selected[T] { return Selected[T]{Selector(b >> 6), T(b & 0x3f)} }

// Byte is the reverse of SelectedFrom.
func (s Selected[T]) Byte() uint8 { return uint8(s.Selector)<<6 | uint8(s.Value)&0x3f }

func (s *Selected[T]) layout(c codec) {
	if c.encoding {
		c.data[0] = s.Byte()
	} else {
		*s = SelectedFrom[T](c.data[0])
	}
}
