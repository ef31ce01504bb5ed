package flat

import "winnow/internal/lang"

// This file is for tests that a class inherits, whose names its own file does not show.

func legacy(class string) string { return "<tests of " + class + ">" }

// Bequeath lets the heirs of a class reach its tests, and those that it has from its bases.
// Owner is as for Member, and name is what an heir calls the class.
func (r *Reader) Bequeath(owner, name string, tests []int32, bases []string) {
	if len(tests)+len(bases) == 0 {
		return
	}
	at := r.Declare(lang.Join(owner, legacy(name)), lang.Method, 0, 0)
	r.Symbols[at].Owner, r.Symbols[at].Flags = owner, lang.Private
	for _, test := range tests {
		r.Add(at, lang.Ref{Kind: lang.Local, Index: test})
	}
	for _, base := range bases {
		r.UseMember(at, legacy(base))
	}
}

// Inherit adds one test, with a class's title, for all that the class has from its bases.
// It does not mark the file as having tests, since the bases may have none.
func (r *Reader) Inherit(class int32, title string, bases []string) {
	if len(bases) == 0 {
		return
	}
	line := r.Symbols[class].Line
	at := r.Declare(lang.TitlePrefix+title, lang.Value, line, line)
	r.Symbols[at].Flags, r.Symbols[at].Title = lang.Test|lang.Private, title
	r.Add(at, lang.Ref{Kind: lang.Local, Index: class})
	for _, base := range bases {
		r.UseMember(at, legacy(base))
	}
}
