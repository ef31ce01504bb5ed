// Package footprint holds what each test was seen to do: the functions that it
// ran, the files that it read and the programs that it started.
package footprint
