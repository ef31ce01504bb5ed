package hub

import (
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"winnow/internal/op"
	"winnow/internal/refusal"
	"winnow/internal/toolbox"
)

// This file describes the routes by OpenAPI 3.1, from their declarations.

type object = map[string]any

func (h *Hub) serveOpenAPI(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	document := h.openAPI()
	if strings.HasSuffix(r.URL.Path, ".json") {
		sendJSON(w, http.StatusOK, document)
		return
	}
	// JSON is YAML, and only it knows how to write a schema.
	var plain any
	_ = yaml.Unmarshal(toolbox.Encode(document), &plain)
	w.Header().Set("Content-Type", "application/yaml")
	_ = yaml.NewEncoder(w).Encode(plain)
}

func (h *Hub) openAPI() object {
	paths := map[string]object{}
	for _, r := range routes() {
		if paths[r.path] == nil {
			paths[r.path] = object{}
		}
		paths[r.path][strings.ToLower(r.method)] = r.describe()
	}
	return object{
		"openapi": "3.1.0",
		"info":    object{"title": "winnow hub", "version": h.Version, "description": "A team's test history. Times are RFC 3339, durations milliseconds, and rates percent."},
		"servers": []object{{"url": h.Team.Origin}},
		"paths":   paths,
		"components": object{"securitySchemes": object{
			"apiKey": object{"type": "apiKey", "in": "header", "name": "X-API-Key"}, "bearer": object{"type": "http", "scheme": "bearer"},
		}},
	}
}

func (r *route) describe() object {
	parameters, form := []object{}, &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	operation := object{"operationId": r.id, "summary": r.summary, "security": []object{}}
	for _, param := range op.Params(reflect.New(r.args).Interface()) {
		switch {
		case param.Name == bodyName:
			operation["requestBody"] = object{"required": true, "content": contentOf(reflect.TypeOf(param.Value).Elem())}
		case r.isForm:
			if form.Properties[param.Name] = toolbox.Property(param); param.Required {
				form.Required = append(form.Required, param.Name)
			}
		case r.inPath(param):
			parameters = append(parameters, object{"name": param.Name, "in": "path", "required": true, "schema": jsonschema.Schema{Type: "string", MinLength: new(1)}})
		default:
			parameters = append(parameters, object{"name": param.Name, "in": "query", "required": param.Required, "description": param.Help, "schema": toolbox.Property(param)})
		}
	}
	for _, header := range r.headers {
		parameters = append(parameters, object{"name": header, "in": "header", "schema": jsonschema.Schema{Type: "string"}})
	}
	if operation["parameters"] = parameters; r.isForm {
		operation["requestBody"] = object{"required": true, "content": object{"application/x-www-form-urlencoded": object{"schema": form}}}
	}
	if r.scope != "" {
		operation["security"] = []object{{"apiKey": []string{}}, {"bearer": []string{}}}
		operation["description"] = "Needs a key with the scope " + string(r.scope) + "."
	}
	failure := contentOf(reflect.TypeOf(errorFor(r.path, &refusal.Error{})))
	responses := object{
		"4XX": object{"description": "The request is at fault. What the key does not reach is 404.", "content": failure},
		"5XX": object{"description": "The hub is at fault.", "content": failure},
	}
	for _, status := range []int{r.status, r.also} {
		if status != 0 {
			responses[strconv.Itoa(status)] = object{"description": http.StatusText(status), "content": contentOf(r.result)}
		}
	}
	operation["responses"] = responses
	return operation
}

func contentOf(t reflect.Type) object {
	binary := &jsonschema.Schema{Type: "string", Format: "binary"}
	switch t {
	case reflect.TypeFor[raw]():
		return object{rawType: object{"schema": binary}}
	case reflect.TypeFor[fileForm]():
		return object{"multipart/form-data": object{"schema": jsonschema.Schema{Type: "object", Required: []string{"files"}, Properties: map[string]*jsonschema.Schema{
			"files": {Type: "array", Items: binary, MinItems: new(1)}, "tags": {Type: "string", Description: "JSON: commitSha, branch, framework, testSuite and any others"},
		}}}}
	}
	return object{"application/json": object{"schema": schemaOf(t)}}
}

// schemaOf holds a list to be one, never null, and a pointer to be null only as a field that is always written.
func schemaOf(t reflect.Type) *jsonschema.Schema {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case kind == reflect.Pointer:
		return schemaOf(t.Elem())
	case kind == reflect.Interface, kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return &jsonschema.Schema{Description: "Any JSON value"}
	case kind == reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: schemaOf(t.Elem())}
	case kind == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(t.Elem())}
	case kind != reflect.Struct:
		return toolbox.TypeOf(t)
	}
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		property, isOptional := schemaOf(field.Type), strings.Contains(options, "omit")
		for _, allowed := range strings.Fields(field.Tag.Get("enum")) {
			property.Enum = append(property.Enum, allowed)
		}
		if field.Type.Kind() == reflect.Pointer && !isOptional {
			property.Type, property.Types = "", []string{property.Type, "null"}
		}
		// A page of a log is absent as a whole.
		if embedded := t.Field(field.Index[0]); !isOptional && embedded.Tag.Get("is") != "optional" {
			schema.Required = append(schema.Required, name)
		}
		schema.Properties[name], schema.PropertyOrder = property, append(schema.PropertyOrder, name)
	}
	return schema
}
