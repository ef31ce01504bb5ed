package acceptance

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// ask runs winnow for its JSON, and requires an exit code.
func (r *repo) ask(exit int, args ...string) gjson.Result {
	r.t.Helper()
	out := r.run(".", append([]string{"winnow", "--json"}, args...)...)
	if out.exit != exit || !json.Valid([]byte(out.stdout)) {
		r.t.Fatalf("winnow %q: exit %d, want %d and one JSON value\n%s", args, out.exit, exit, out)
	}
	return gjson.Parse(out.stdout)
}

// sorted returns the texts of a JSON array.
func sorted(array gjson.Result) (texts []string) {
	for _, value := range array.Array() {
		texts = append(texts, value.String())
	}
	slices.Sort(texts)
	return texts
}

// resultsByRun returns "FILE::NAME STATUS", sorted, for each stored result of
// the tests that have "test" in their name or file.
func (r *repo) resultsByRun(flags ...string) map[string][]string {
	r.t.Helper()
	results := map[string][]string{}
	for _, row := range r.ask(0, append(flags, "query", "history", "test", "--limit", "1000000")...).Array() {
		run := row.Get("run_id").Str
		results[run] = append(results[run], row.Get("test_id").Str+" "+row.Get("status").Str)
	}
	for _, list := range results {
		slices.Sort(list)
	}
	return results
}
