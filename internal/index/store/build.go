package store

// Build tells programs apart, for what else is derived from a snapshot and stored.
func Build() uint64 { return buildID() }
