package event

// PortLost is about the port by which the switch reaches a real or simulated fabric.
var PortLost = alarm(1106, "port-lost", Critical, subnetManager, "The port to the fabric is gone, and the manager is inactive until it is open again", Resolved)
