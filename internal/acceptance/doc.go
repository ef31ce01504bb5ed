// Package acceptance tests winnow from outside: as a program, in real git
// repositories, with the real test runners. It has no code but its tests.
//
// # Traps
//
// A file in testdata/traps is a small change that fools a simple selector. It is
// a txtar archive whose before/ files are committed, and whose after/ files are
// then written over them. Its comment has these keys, of which all but the first two repeat:
//
//	runner: go, pytest, vitest, jest, mocha, node or playwright
//	why:    what makes it hard
//	must:   FILE::NAME of a test that the change breaks
//	skip:   FILE::NAME of a test that the change cannot reach
//	spare:  FILE::NAME of a test that could reach it, and that its footprint leaves out
//	seen:   FILE::NAME of a skip that does run changed code, to no effect
//	delete: a path that the change removes
//
// To check those claims against the trap's runner, without winnow:
//
//	go test ./internal/acceptance -run TestTrapsAreTrue -verify-traps
//
// The archives in testdata/runners have the same form, and are run through
// `winnow test --affected`.
//
// # Properties
//
// Generated projects and edits check what must hold for every change. The seeds
// are fixed. To try further ones:
//
//	go test ./internal/acceptance -run TestProperties -seeds 500
//
// # History
//
// The projects in testdata/regressions are broken and fixed under their real
// runners. The tests of durability kill winnow, and spoil its database.
//
// # Scripts
//
// Each file in testdata/script is a scenario for testscript. script_test.go
// describes the commands that it adds.
package acceptance
