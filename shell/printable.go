package shell

// Printable returns text that cannot steer a terminal, for what is shown outside a session.
func Printable(text string) string { return printable(text) }
