package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v2"
)

// commit is set by the linker, for a build in which Go does not record one.
var commit string

func version() string {
	built := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			built[s.Key] = s.Value
		}
	}
	if built["vcs.modified"] == "true" {
		built["vcs.revision"] += "-modified"
	}
	return cmp.Or(commit, built["vcs.revision"], "unknown")
}

func showVersion(invocation) (int, error) {
	fmt.Printf("goalrun, commit %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return 0, nil
}

func help(in invocation) (int, error) {
	root := in.Lineage()[1]
	if args := in.arguments(); len(args) > 0 {
		return 0, cli.ShowCommandHelp(root, args[0])
	}
	return 0, cli.ShowAppHelp(root)
}
