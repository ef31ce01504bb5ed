package op

func notesTools() []*Operation { return nil }
