package op

func riskTools() []*Operation { return nil }
