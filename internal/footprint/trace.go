package footprint

// A Trace is what a recorder saw in one process, or in several that share no
// state. It is written as JSON, whole or not at all. Paths are absolute, and those
// outside the work tree may be left out.
//
// A recorder may credit a test with too much, never with too little.
type Trace struct {
	// Runner is pytest, go, vitest or jest.
	Runner string `json:"runner"`
	// Interpreter is what ran the tests: "CPython 3.12.1", "node 20.11.0", "go 1.26.8".
	Interpreter string `json:"interpreter"`
	// Files lists the source files in which no call could go unseen. The graph
	// answers for all others.
	Files []string `json:"files"`
	// Places holds pairs of a position in Files and a line of that file as it is on
	// disk. The line is within a function, whose decorators count as part of it.
	// The top level of a file has no place.
	Places [][2]int `json:"places"`
	Works  []Work   `json:"works"`
	// Shared lists the works that any of the tests may rely on without doing them:
	// what a thread did, or what filled a cache. For those the graph decides.
	Shared []int       `json:"shared,omitempty"`
	Tests  []TraceTest `json:"tests"`
	// Warnings says why some tests are missing, and what to do about it.
	Warnings []string `json:"warnings,omitempty"`
}

// A Work is a stretch of execution: a test, a fixture, the loading of a file.
type Work struct {
	// Ran holds positions in Places.
	Ran []int `json:"ran,omitempty"`
	// Read holds the files that it opened or looked for, and Listed the folders
	// whose entries it read. Loading a module is neither.
	Read   []string `json:"read,omitempty"`
	Listed []string `json:"listed,omitempty"`
	// Started holds the arguments of each child process. They are empty for a fork,
	// a worker that is not recorded, or a program that is not known.
	Started [][]string `json:"started,omitempty"`
	// Loading is the source file whose top level did the work, if tests that do not
	// list the work may load that file.
	Loading string `json:"loading,omitempty"`
}

// A TraceTest is one case, such as a test with one set of parameters.
type TraceTest struct {
	// Class, File and Name are those of its result.
	Class string `json:"class,omitempty"`
	File  string `json:"file,omitempty"`
	Name  string `json:"name"`
	// Passed is set if all of it ran, and passed at the first try. A case that was
	// left out is listed without it, so that the other cases do not stand for the test.
	Passed bool `json:"passed,omitzero"`
	// Works holds its own work, and that of the fixtures and hooks that it needs.
	Works []int `json:"works,omitempty"`
	// Shared adds to the trace's Shared, for this case alone.
	Shared []int `json:"shared,omitempty"`
	// Needs holds the positions of the earlier cases that it cannot pass without.
	Needs []int `json:"needs,omitempty"`
}
