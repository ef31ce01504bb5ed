package analytics

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func TestTestsDecodeAsAPlainArrayDoes(t *testing.T) {
	var many strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&many, ` {"name": "a],%d", "status": "passed", "durationMs": %[1]d},`, i)
	}
	for _, given := range []string{
		"null", "[]", "{}", "[null]", "[", "[{},]", "[{} {}]", `[{"name":"a","name":"b"}]`,
		"[" + many.String() + "{}]", "[" + many.String() + `{"name":1}]`, "[" + many.String() + `{"name`,
	} {
		var got IngestedTests
		var want []IngestedTest
		err, wantErr := json.Unmarshal([]byte(given), &got, jsontext.AllowDuplicateNames(true)), json.Unmarshal([]byte(given), &want, jsontext.AllowDuplicateNames(true))
		if (err == nil) != (wantErr == nil) || err == nil && len(got)+len(want) > 0 && !reflect.DeepEqual([]IngestedTest(got), want) {
			t.Errorf("%.40s: %d tests and %v, want %d and %v", given, len(got), err, len(want), wantErr)
		}
	}
}
