package state

// Peek returns a folder without taking its lock, since another process may hold that. Only read it, and do not close it.
func Peek(path string) *Folder { return &Folder{path: path} }
