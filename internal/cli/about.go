package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"goalrun/internal/text"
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

func manual(in invocation) (int, error) {
	page, err := in.App.ToManWithSection(1)
	fmt.Print(page)
	return 0, err
}

// After --, each script completes the agent's own command line.
const (
	bashScript = `_goalrun() {
	local word words="%s" flags="%s"
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		case $word in
		--) [[ ${COMP_WORDS[COMP_CWORD-1]} == -- ]] && COMPREPLY=($(compgen -c -- "$2")); return ;;
%s		esac
	done
	((COMP_CWORD == 1)) || words=
	[[ $2 == -* ]] && words=$flags
	COMPREPLY=($(compgen -W "$words" -- "$2"))
}
complete -o default -F _goalrun goalrun
`
	zshScript = `#compdef goalrun
_goalrun() {
	local word dashes=${words[(i)--]} verbs="%s" flags="%s"
	if ((dashes < CURRENT)); then
		shift $dashes words
		((CURRENT -= dashes))
		_normal
		return
	fi
	for word in $words[2]; do
		case $word in
%s		esac
	done
	if [[ $PREFIX == -* ]]; then compadd -- ${=flags}
	elif ((CURRENT == 2)); then compadd -- ${=verbs}
	else _files
	fi
}
if [[ $funcstack[1] == _goalrun ]]; then _goalrun "$@"; else compdef _goalrun goalrun; fi
`
)

func completion(in invocation) (int, error) {
	shell := in.arguments()[0]
	if shell == "fish" {
		script, err := in.App.ToFishCompletion()
		fmt.Print(script)
		return 0, err
	}
	script := map[string]string{"bash": bashScript, "zsh": zshScript}[shell]
	if script == "" {
		return 0, fmt.Errorf("there is no completion for %q: choose bash, zsh or fish", text.Brief(shell, 40))
	}
	var names []string
	var cases strings.Builder
	for _, c := range in.App.VisibleCommands() {
		names = append(names, c.Name)
		fmt.Fprintf(&cases, "\t\t%s) flags=%q ;;\n", c.Name, flagNames(c.Flags))
	}
	fmt.Printf(script, strings.Join(names, " "), flagNames(in.App.Flags), cases.String())
	return 0, nil
}

func flagNames(flags []cli.Flag) string {
	var names []string
	for _, f := range flags {
		names = append(names, "--"+f.Names()[0])
	}
	return strings.Join(names, " ")
}
