package static

import (
	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"

	"winnow/internal/text"
)

const maxJSONDepth = 32

// ParseJSON reads JSON that may have comments and trailing commas. It reports
// whether the text is well formed, and gives what it can if not.
func ParseJSON(src string) (gjson.Result, bool) {
	if text.IsTooDeep(src) {
		return gjson.Result{}, false
	} else if gjson.Valid(src) {
		return gjson.Parse(src), true
	}
	src = string(jsonc.ToJSON([]byte(src)))
	return gjson.Parse(src), gjson.Valid(src)
}

// FromJSON converts a JSON value.
func FromJSON(json gjson.Result) *Value { return fromJSON(json, 0) }

func fromJSON(json gjson.Result, depth int) *Value {
	switch {
	case depth > maxJSONDepth, json.Type == gjson.Number:
		return unknown
	case json.Type == gjson.String:
		return str(json.Str)
	case json.Type == gjson.True:
		return yes
	case json.Type == gjson.False:
		return no
	case json.IsArray():
		var items []*Value
		for _, item := range json.ForEach {
			items = append(items, fromJSON(item, depth+1))
		}
		return list(items...)
	case json.IsObject():
		fields := object()
		for key, field := range json.ForEach {
			fields.set(key.Str, fromJSON(field, depth+1))
		}
		return fields
	}
	return nil
}
