package mad

// BatchSender is a Port on which many datagrams cost less together than one by one.
type BatchSender interface {
	// SendAll is Send for each packet in order, up to the first error.
	SendAll(packets []Packet) error
}

// SendAll sends the packets in order, up to the first error, and together if the port can.
func SendAll(port Port, packets []Packet) error {
	if batches, can := port.(BatchSender); can && len(packets) > 1 {
		return batches.SendAll(packets)
	}
	for i := range packets {
		if err := port.Send(&packets[i]); err != nil {
			return err
		}
	}
	return nil
}
