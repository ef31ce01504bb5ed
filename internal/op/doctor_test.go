package op

import (
	"strings"
	"testing"

	"winnow/internal/history"
)

func TestDoctorSeesAWriter(t *testing.T) {
	p := &project{storage: t.TempDir()}
	writer, err := history.Open(t.Context(), p.storage, history.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = writer.Close() }()
	var during Check
	if err := writer.Write(t.Context(), func(*history.Tx) error { during = p.checkHistory(t.Context()); return nil }); err != nil {
		t.Fatal(err)
	}
	if during.Status != CheckWarn || !strings.Contains(during.Message, "locked") {
		t.Errorf("during a write: %+v", during)
	}
	if after := p.checkHistory(t.Context()); after.Status != StatusOK {
		t.Errorf("after it: %+v", after)
	}
}
