package event

// SAKeyViolation is the event of a request that subnet administration denied for its key.
var SAKeyViolation = notice(1403, "sa-key-violation", Warning, security, "A port asked subnet administration with a wrong key")
