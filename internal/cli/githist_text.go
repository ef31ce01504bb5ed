package cli

func (p page) gitResult(result any) {}
