package cli

func (p page) mapResult(any) {}
