package lang

// A Site is one place where a file imports a module. Its Import need not be
// among the file's Imports, which leave out what cannot matter to a test.
type Site struct {
	Import
	Line  int
	Flags SiteFlags
	// Names is what is taken from the module, where Import.Name does not say. A
	// file with a Space has none: its references tell.
	Names []Taken
}

// A Taken is a name that an import takes, or Star for the whole module.
type Taken struct {
	Name string
	// Export is the name under which a barrel passes it on, Star if it passes on
	// each under its own, or empty.
	Export string
}

// SiteFlags say when an import is carried out. With none, it always is as its file loads.
type SiteFlags uint8

// The site flags. A higher one makes a weaker tie.
const (
	// Guarded marks an import under a condition, in a loop, or where its failure is caught.
	Guarded SiteFlags = 1 << iota
	// Deferred marks one inside a function.
	Deferred
	// Dynamic marks a call that imports: import(), import_module.
	Dynamic
	// TypeOnly marks one that only a type checker reads.
	TypeOnly
)

// A Nesting tells the flags of each place in a walk over a file in source order.
// It holds for each flag the offset at which its reach ends.
type Nesting [4]int

// Enter sets flags from here up to an offset.
func (n *Nesting) Enter(flags SiteFlags, end int) {
	for bit := range n {
		if flags&(1<<bit) != 0 {
			n[bit] = max(n[bit], end)
		}
	}
}

// At returns the flags at an offset.
func (n *Nesting) At(offset int) (flags SiteFlags) {
	for bit, end := range n {
		if offset < end {
			flags |= 1 << bit
		}
	}
	return flags
}
