package toolbox

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"winnow/internal/op"
)

// Schema returns the JSON Schema of the tool's arguments. There is none of its
// result: every client would pay for it in every conversation.
func (t *Tool) Schema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	_, params := t.NewServedArgs()
	for _, param := range params {
		if param.Ignored || param.Common && !t.roams {
			continue
		}
		schema.Properties[param.Name], schema.PropertyOrder = Property(param), append(schema.PropertyOrder, param.Name)
		if param.Required || param.Asked {
			schema.Required = append(schema.Required, param.Name)
		}
	}
	return schema
}

// Property returns the schema of one argument.
func Property(param op.Param) *jsonschema.Schema {
	value := reflect.ValueOf(param.Value).Elem()
	schema := TypeOf(value.Type())
	// For the others, the name says all that the help would.
	if param.Name != "limit" && len(strings.Fields(param.Help)) > 2 {
		schema.Description = param.Help
	}
	if !value.IsZero() {
		schema.Default, _ = json.Marshal(param.Value)
	}
	for _, allowed := range param.Enum {
		schema.Enum = append(schema.Enum, allowed)
	}
	// Nobody needs telling that a count is not negative.
	if param.Min != "0" || param.Max != "" {
		schema.Minimum, schema.Maximum = bound(param.Min), bound(param.Max)
	}
	return schema
}

func bound(text string) *float64 {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return &number
	}
	return nil
}

// TypeOf returns the schema of a type that is no struct.
func TypeOf(t reflect.Type) *jsonschema.Schema {
	switch t.Kind() {
	case reflect.Pointer:
		return TypeOf(t.Elem())
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: TypeOf(t.Elem())}
	case reflect.Map:
		return &jsonschema.Schema{Type: "object"}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int, reflect.Int64:
		return &jsonschema.Schema{Type: "integer"}
	case reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	}
	return &jsonschema.Schema{Type: "string"}
}
