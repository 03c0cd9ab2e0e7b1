package settings

import "isrsh/internal/config"

// The settings of a pair of managers.
var (
	PairKey = config.NewSetting(config.Decl{Key: "ha.key", Scope: config.Own, Mode: "ha", Noun: "key", Secret: true, Generation: 1,
		Help: "The secret by which the managers of a pair know each other"}, removable(config.Text("SECRET", 255, nil)))

	// Peers has the addresses of their SSH listeners.
	Peers = config.NewTable(config.Decl{Key: "ha.peers", Scope: config.Own, Mode: "ha", Generation: 1, Spell: func(address, _ string) []string {
		return []string{"peer", "add", address}
	}}, Server(2222), config.Toggle())
)

// PeerAddresses lists the peers.
func PeerAddresses(c config.Config) (addresses []string) {
	for address, listed := range Peers.All(c) {
		if listed {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
