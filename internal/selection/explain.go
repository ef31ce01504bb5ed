package selection

import (
	"slices"
	"strings"

	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
)

// A Step is one link of the chain from a test to a change.
type Step struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`

	node index.ID
	kind link.Kind
}

// steps returns the nodes worth naming on the way from a test to its seed.
func (w *walk) steps(test *Test) []Step {
	steps := make([]Step, 0, 8)
	add := func(step Step) {
		last := len(steps) - 1
		// A test and its function are one thing to the reader.
		if last >= 0 && (steps[last].Name == step.Name || last == 0 && step.kind == link.Symbol && isSameTest(steps[0].Name, step.Name)) {
			steps[last].node, steps[last].kind = step.node, step.kind
			return
		}
		// A class is no step of its own on the way to its member.
		if last > 0 && steps[last].kind == link.Symbol && isMemberOf(step.Name, steps[last].Name) {
			steps = steps[:last]
		}
		steps = append(steps, step)
	}
	for id := test.ID; ; id = w.next[id] {
		if w.Kind(id) <= link.Test {
			if step := w.stepAt(id); step.File != "" {
				add(step)
			}
		}
		if w.isSeed(id) {
			from := w.seeds[id]
			if last := steps[len(steps)-1]; last.Name != from.label && (last.node != id || from.strategy != SymbolGraph) {
				steps = append(steps, Step{Name: from.label, kind: link.Hub})
			}
			return steps
		}
	}
}

// stepAt has no file for a node that belongs to none. The chains of many tests end alike, so it is kept.
func (w *walk) stepAt(id index.ID) Step {
	if step := w.described[id]; step != nil {
		return *step
	}
	step := Step{node: id, kind: w.Kind(id)}
	if owner := w.Owner(id); owner != store.NoFile {
		step.File = w.Path(owner)
		step.Name = index.Describe(step.File, step.kind, w.Label(id))
	}
	w.described[id] = &step
	return step
}

func isMemberOf(name, owner string) bool {
	rest, ok := strings.CutPrefix(name, owner)
	return ok && strings.HasPrefix(rest, ".")
}

func isSameTest(title, symbol string) bool {
	return title[strings.LastIndexByte(title, ':')+1:] == symbol[strings.LastIndexByte(symbol, '.')+1:]
}

// maxReasonSteps is the length beyond which a reason leaves out the middle.
const maxReasonSteps = 7

// Reason says in one line why a test is selected.
func (s *Selection) Reason(test *Test) string {
	if test.walk == nil {
		return test.reason
	}
	steps := test.walk.steps(test)
	if len(steps) == 1 {
		return steps[0].Name + " changed"
	}
	if test.Strategy == Widened {
		return steps[len(steps)-1].Name + " may affect " + strings.TrimPrefix(steps[len(steps)-2].Name, "loading ")
	}
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = step.Name
	}
	if len(names) > maxReasonSteps {
		names = slices.Replace(names, 3, len(names)-3, "…")
	}
	return strings.Join(names, " → ")
}

// Explain says why a test is selected or skipped, and gives the chain to the
// change if there is one.
func (s *Selection) Explain(test *Test) (reason string, chain []Step) {
	w := test.walk
	switch {
	case test.Selected && test.doubt != "":
		reason = s.Reason(test) + "; " + test.doubt
	case test.Selected && test.Parts != nil:
		reason = s.Reason(test) + "; only these run: " + strings.Join(test.Parts, ", ")
	case test.Selected:
		reason = s.Reason(test)
	case test.Passed:
		return "it has passed, and nothing that it reaches has changed since", nil
	case test.spared:
		reason = "the graph leads from it to the change, but it was seen to run none of that"
	case s.named != nil && s.named.reached(test.ID):
		w, reason = s.named, s.named.closedGate(test)
	case s.guessed != nil && s.guessed.reached(test.ID) && s.isScopedByRule(test):
		return "a rule in config.toml limits it to the changes that the rule names", nil
	case s.named == nil || len(s.named.seeds)+len(s.guessed.seeds) == 0:
		return "nothing that a test could notice has changed", nil
	default:
		return "nothing that it loads, calls or reads has changed", nil
	}
	if w == nil {
		return reason, nil
	}
	chain = w.steps(test)
	for i, step := range chain {
		if step.kind != link.Symbol {
			continue
		}
		chain[i].File = s.ix.Path(s.ix.Owner(step.node))
		for _, symbol := range s.ix.Facts(chain[i].File).Symbols {
			if symbol.Name == s.ix.Label(step.node) {
				chain[i].Line = symbol.Line
			}
		}
	}
	return reason, chain
}

// closedGate describes what stands between a candidate and the change.
func (w *walk) closedGate(test *Test) string {
	var behind []string
	for id := test.ID; !w.isSeed(id); id = w.next[id] {
		if w.Kind(id).IsGate() && !w.isOpen(id) {
			behind = append(behind, w.Label(w.next[id]))
		}
	}
	return "it could reach the change only through " + strings.Join(behind, " and then ") + ", and nothing that it runs uses that"
}
