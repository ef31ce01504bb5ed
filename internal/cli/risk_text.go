package cli

func (p page) riskResult(result any) {}
