// Goalrun keeps a coding agent working until the job is really done.
package main

import (
	"os"

	"goalrun/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
