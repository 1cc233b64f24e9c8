// Command ragauge is the operator, its pods, the command line and the kubectl plugin.
package main

import (
	"os"
	"runtime"
	_ "time/tzdata" // the image has no zone files

	"ragauge.dev/ragauge/internal/cli"
)

func main() {
	runtime.MemProfileRate = 0 // nothing serves the profile, and its table takes a megabyte
	os.Exit(cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr))
}
