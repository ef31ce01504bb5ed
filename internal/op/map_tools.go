package op

func mapTools() []*Operation { return nil }
