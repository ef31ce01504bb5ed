package cli

func (p page) migrateResult(result any) {}
