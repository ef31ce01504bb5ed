package op

import (
	"slices"
	"strings"
	"testing"

	"winnow/internal/profile"
	"winnow/internal/toolgroup"
)

// Adapters derive everything from the declarations, and would pass over a
// parameter of another type, or let two share a name.
func TestDeclarationsSuitTheAdapters(t *testing.T) {
	for _, operation := range All() {
		_, params := operation.NewArgs()
		seen := map[string]bool{}
		for _, param := range params {
			// It has no flag, so it may be of any type that JSON has.
			if param.Served {
				continue
			}
			if param.Name == "" || param.CommandHelp == "" || seen[param.Flag] {
				t.Errorf("%s: %+v needs a name of its own and a help line", operation.Name, param)
			}
			if seen[param.Flag] = true; operation.Command == "" {
				continue
			}
			switch param.Value.(type) {
			case *bool, *int:
				if param.Required {
					t.Errorf("%s: %s cannot be empty, and so cannot be required", operation.Name, param.Name)
				}
			case *string, *[]string, **bool:
			default:
				t.Errorf("%s: %s has the type %T", operation.Name, param.Name, param.Value)
			}
		}
	}
}

func TestAFaultBecomesAnError(t *testing.T) {
	_, err := guarded(func() (int, error) { panic("no such node") })
	if err == nil || !strings.Contains(err.Error(), "internal error: no such node") {
		t.Errorf("got %v", err)
	}
}

// A tool in a group that the profile lacks could not be offered.
func TestToolsAndFunctionsSuitTheServers(t *testing.T) {
	names := map[string]bool{}
	for _, operation := range All() {
		if names[operation.Name] {
			t.Errorf("%s is declared twice", operation.Name)
		}
		names[operation.Name] = true
		if operation.Tool && (operation.Command == "" || !slices.ContainsFunc(profile.Of("winnow").Groups, func(g toolgroup.Group) bool { return g.Name == operation.Group })) {
			t.Errorf("%s needs a command, and one of winnow's groups", operation.Name)
		}
	}
}
