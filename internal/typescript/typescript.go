// Package typescript writes the TypeScript type of the JSON that a Go type encodes to.
// What it cannot tell is unknown, and never a guess.
package typescript

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Union is a type that encodes as one of several others.
type Union interface{ Shapes() []reflect.Type }

// NonNull returns a type on one line, taking a pointer to be set. One that holds itself is unknown from there on,
// as is one that encodes itself and is neither text nor a Union.
func NonNull(t reflect.Type) string { return strings.TrimSuffix(of(t, nil), " | null") }

func of(t reflect.Type, outer []reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		return of(t.Elem(), outer) + " | null"
	}
	if slices.Contains(outer, t) {
		return "unknown"
	}
	outer = append(slices.Clip(outer), t)
	switch value := reflect.New(t).Interface().(type) {
	case Union:
		var shapes []string
		for _, shape := range value.Shapes() {
			shapes = append(shapes, of(shape, outer))
		}
		return strings.Join(shapes, " | ")
	case encoding.TextMarshaler:
		return "string"
	case json.Marshaler:
		return "unknown"
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return "string"
	case t.Kind() == reflect.Bool:
		return "boolean"
	case zero.CanInt(), zero.CanUint(), zero.CanFloat():
		return "number"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		item := of(t.Elem(), outer)
		if t.Elem().Kind() == reflect.Pointer || t.Elem().Implements(reflect.TypeFor[Union]()) {
			item = "(" + item + ")"
		}
		return item + "[]"
	case t.Kind() == reflect.Map:
		return "Record<string, " + of(t.Elem(), outer) + ">"
	case t.Kind() == reflect.Struct:
		return Object(members(t, outer))
	}
	return "unknown"
}

// A Member is a property of an object. Its Type may be left out.
type Member struct {
	Name, Type string
	Optional   bool
	// Comment is put before it.
	Comment string
}

// Object returns the type that has some members.
func Object(members []Member) string {
	parts := make([]string, len(members))
	for i, m := range members {
		if m.Comment != "" {
			parts[i] = "/** " + strings.ReplaceAll(m.Comment, "*/", "* /") + " */ "
		}
		if m.Optional {
			m.Name += "?"
		}
		parts[i] += strings.TrimSuffix(m.Name+": "+m.Type, ": ")
	}
	return "{" + strings.Join(parts, "; ") + "}"
}

// OneOf returns the type of some strings.
func OneOf(values []string) string {
	quoted := make([]string, len(values))
	for i := range values {
		quoted[i] = strconv.Quote(values[i])
	}
	return strings.Join(quoted, "|")
}

func members(t reflect.Type, outer []reflect.Type) (all []Member) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner, optional := field.Type, strings.Contains(options, "omit")
		if inner.Kind() == reflect.Pointer && (optional || field.Anonymous && name == "") {
			inner, optional = inner.Elem(), true
		}
		switch {
		case field.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			for _, member := range members(inner, outer) {
				// The outer struct's own field hides one of the same name.
				if member.Optional = member.Optional || optional; !declares(t, member.Name) {
					all = append(all, member)
				}
			}
		case name == "-" || !field.IsExported():
		default:
			member := Member{Name: name, Type: of(inner, outer), Optional: optional}
			if name == "" {
				member.Name = field.Name
			}
			if values := strings.Fields(field.Tag.Get("enum")); len(values) > 0 {
				member.Type = OneOf(values)
			}
			all = append(all, member)
		}
	}
	return all
}

func declares(t reflect.Type, name string) bool {
	for field := range t.Fields() {
		if own, _, _ := strings.Cut(field.Tag.Get("json"), ","); own == name {
			return true
		}
	}
	return false
}
