package op

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Param is a field of an argument struct. Its tags are:
//
//	json     its name
//	help     one line, whose last word in capitals stands for the value
//	cli      that line for the command line alone, where its length costs an agent nothing
//	default  its value if it is not given
//	served   that value for a tool or a script alone
//	enum     the strings that it may be, with spaces between
//	range    the least and the most that a number may be, such as "1..365" or "1.."
//	is       any of "required", "positional", "flag" if it is one as well as
//	         positional, "rest" for what follows "--", "usage" if leaving it out is
//	         a mistake in usage although it is positional, "words" for a string
//	         that takes all that remain, "local" if only the command line has it,
//	         "asked" if a tool lists it as required, and checks that itself,
//	         "served" if only tools and scripts have it, "common" if all of
//	         wikifier's tools take it, and "ignored" if it is accepted and not listed
//	flag     its name on the command line, if that is not its own with "-" for "_"
//	short    its one-letter flag
//	opposite the flag that makes a *bool false
type Param struct {
	Name, Flag, Help                  string
	CommandHelp, Short, Opposite      string
	Required, Positional, Rest, Usage bool
	AlsoFlag, Words, Local            bool
	Served, Common, Ignored, Asked    bool
	Enum                              []string
	// Min and Max are JSON numbers, or empty.
	Min, Max string
	// Value points at the field. That of a command is a *string, *bool, **bool,
	// *int or *[]string.
	Value any

	initial, servedInitial string
}

// NewArgs returns a pointer to the operation's arguments, set to their
// defaults, and the parameters through which they are filled in.
func (o *Operation) NewArgs() (args any, params []Param) {
	args = reflect.New(o.Args).Interface()
	return args, Params(args)
}

// Params sets the struct that args points at to its defaults, and returns its parameters.
func Params(args any) []Param {
	params := paramsOf(reflect.ValueOf(args))
	for _, param := range params {
		param.set(param.initial)
	}
	return params
}

// Parse sets a parameter from the text of a URL or a form, or with none leaves it. It returns what is wrong, or nil.
func (p Param) Parse(text string) *Status {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return wrong(p.Name, "%s must be text in UTF-8, with no NUL", p.Name)
	}
	if value, ok := p.Value.(*string); ok && text != "" {
		*value = text
	} else if text != "" && !json.Valid([]byte(text)) {
		return wrong(p.Name, "%s must be %s; got %.100q", p.Name, kindName(reflect.TypeOf(p.Value)), text)
	} else if text != "" {
		if status := p.read([]byte(text)); status != nil {
			return status
		}
	}
	return p.check()
}

// NewServedArgs is NewArgs for a server's client or a script.
func (o *Operation) NewServedArgs() (args any, params []Param) {
	args, params = o.NewArgs()
	// On the command line a switch stays nil, which tells that neither of its flags was given.
	for _, param := range params {
		if value, ok := param.Value.(**bool); ok && param.initial != "" {
			*value = new(param.initial == "true")
		}
		param.set(param.servedInitial)
	}
	return args, slices.DeleteFunc(params, func(param Param) bool { return param.Local })
}

func (p Param) set(text string) {
	if text == "" {
		return
	}
	switch value := p.Value.(type) {
	case *string:
		*value = text
	case *int:
		*value, _ = strconv.Atoi(text)
	case *float64:
		*value, _ = strconv.ParseFloat(text, 64)
	}
}

func paramsOf(args reflect.Value) (params []Param) {
	for _, field := range reflect.VisibleFields(args.Elem().Type()) {
		if field.Anonymous {
			continue
		}
		is := func(word string) bool { return strings.Contains(field.Tag.Get("is"), word) }
		param := Param{
			Name: field.Tag.Get("json"), Flag: field.Tag.Get("flag"), Help: field.Tag.Get("help"),
			CommandHelp: cmp.Or(field.Tag.Get("cli"), field.Tag.Get("help")),
			Short:       field.Tag.Get("short"), Opposite: field.Tag.Get("opposite"), Enum: strings.Fields(field.Tag.Get("enum")),
			Required: is("required"), Positional: is("positional"), Rest: is("rest"), Usage: is("usage"), AlsoFlag: is("flag"), Words: is("words"), Local: is("local"),
			Served: is("served"), Common: is("common"), Ignored: is("ignored"), Asked: is("asked"),
			Value: args.Elem().FieldByIndex(field.Index).Addr().Interface(), initial: field.Tag.Get("default"), servedInitial: field.Tag.Get("served"),
		}
		param.Min, param.Max, _ = strings.Cut(field.Tag.Get("range"), "..")
		if param.Flag == "" {
			param.Flag = strings.ReplaceAll(param.Name, "_", "-")
		}
		params = append(params, param)
	}
	return params
}

// check returns what is wrong with the parameter's value, or nil.
func (p Param) check() *Status {
	value := reflect.ValueOf(p.Value).Elem()
	if p.Required && (value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0) {
		return missing(p)
	}
	switch value = reflect.Indirect(value); {
	case value.Kind() == reflect.String && len(p.Enum) > 0 && value.Len() > 0 && !slices.Contains(p.Enum, value.String()):
		return wrong(p.Name, "%s must be one of %s; got %.100q", p.Name, strings.Join(p.Enum, ", "), value.String())
	case p.Min != "" && (value.CanInt() || value.CanFloat()):
		number := value.Convert(reflect.TypeFor[float64]()).Float()
		least, _ := strconv.ParseFloat(p.Min, 64)
		if most, err := strconv.ParseFloat(p.Max, 64); err == nil && (number < least || number > most) {
			return wrong(p.Name, "%s must be from %s to %s; got %v", p.Name, p.Min, p.Max, value)
		} else if number < least {
			return wrong(p.Name, "%s must be at least %s; got %v", p.Name, p.Min, value)
		}
	}
	return nil
}

// readArgs reads a JSON object, in which null stands for a value that is not given.
func (o *Operation) readArgs(data []byte) (any, *Status) {
	args, params := o.NewServedArgs()
	var given map[string]json.RawMessage
	if len(bytes.TrimSpace(data)) > 0 && json.Unmarshal(data, &given) != nil {
		return nil, wrong("arguments", "the arguments of %s must be a JSON object", o.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.IndexFunc(params, func(param Param) bool { return param.Name == name })
		if at < 0 {
			return nil, wrong(name, "%s has no argument %.100q; it takes %s", o.Name, name, paramNames(params))
		}
		if status := params[at].read(given[name]); status != nil {
			return nil, status
		}
	}
	return args, nil
}

func (p Param) read(data []byte) *Status {
	// JSON has one kind of number, so 2.0 is whole.
	if number, err := strconv.ParseFloat(string(data), 64); err == nil && math.Abs(number) < 1e15 {
		data = strconv.AppendFloat(nil, number, 'f', -1, 64)
	}
	failure, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, p.Value))
	switch {
	case ok && failure.Field != "":
		return wrong(p.Name, "%s in %s must be %s; got a JSON %s", failure.Field, p.Name, kindName(failure.Type), failure.Value)
	case ok:
		return wrong(p.Name, "%s must be %s; got %.100s", p.Name, kindName(reflect.TypeOf(p.Value)), data)
	case p.Name == "limit" && p.Min != "0" && (string(data) == "0" || data[0] == '-'):
		return wrong(p.Name, "limit must be at least 1; got %.100s", data)
	}
	return nil
}

func paramNames(params []Param) string {
	var names []string
	for _, param := range params {
		if !param.Ignored {
			names = append(names, param.Name)
		}
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

func kindName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return kindName(t.Elem())
	case reflect.Slice:
		return "a list, each item " + kindName(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	}
	return "an object"
}
