package link

// MissingKey is pointed at by a Name that its file does not bind.
func MissingKey() Key { return scopeOf("missing", "").key(Hub, "") }

// SpaceKey is a name in a space. It leads nowhere if no file declares that name.
func SpaceKey(space, name string) Key { return spaceScope(space).key(Hub, name) }
