// Command winnow finds and runs the tests that a change needs.
package main

import (
	"os"

	"winnow/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
