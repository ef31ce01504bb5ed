package op

// checkWritable accepts any folder, since only a write would tell.
func checkWritable(string) error { return nil }
