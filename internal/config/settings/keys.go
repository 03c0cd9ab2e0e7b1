package settings

// KeysByUser finds an account's SSH keys.
var KeysByUser = Keys.By(func(key AuthorizedKey, _ Role) string { return key.User })
