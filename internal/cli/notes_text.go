package cli

func (p page) notesResult(any) {}
