package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"goalrun/internal/text"
)

// After --, each script completes the agent's own command line.
const (
	bashScript = `_goalrun() {
	local i words="%s" flags="%s"
	for ((i = 1; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		if declare -F _command_offset >/dev/null; then _command_offset $((i + 1))
		elif ((i + 1 == COMP_CWORD)); then COMPREPLY=($(compgen -c -- "$2"))
		fi
		return
	done
	case ${COMP_WORDS[1]} in
%s	esac
	((COMP_CWORD == 1)) || words=
	[[ $2 == -* ]] && words=$flags
	COMPREPLY=($(compgen -W "$words" -- "$2"))
}
complete -o default -F _goalrun goalrun
`
	zshScript = `#compdef goalrun
_goalrun() {
	local dashes=${words[(i)--]} verbs="%s" flags="%s"
	if ((dashes < CURRENT)); then
		shift $dashes words
		((CURRENT -= dashes))
		_normal
		return
	fi
	case $words[2] in
%s	esac
	if [[ $PREFIX == -* ]]; then compadd -- ${=flags}
	elif ((CURRENT == 2)); then compadd -- ${=verbs}
	else _files
	fi
}
if [[ $funcstack[1] == _goalrun ]]; then _goalrun "$@"; else compdef _goalrun goalrun; fi
`
	fishScript = `function __goalrun_in --description 'Whether the cursor is among the flags of this verb, or of none'
	set -l words (commandline -opc)
	set -l verb (string match -r -- '^[a-z]+$' "$words[2]")
	not contains -- -- $words; and test "$verb" = "$argv"
end
function __goalrun_agent
	set -l words (commandline -opc)
	set -l dashes (contains -i -- -- $words); or return
	set -e words[1..$dashes]
	complete -C (string join -- ' ' (string escape -- $words) (commandline -ct))
end
complete -c goalrun -f -a '(__goalrun_agent)'
`
)

func completion(in invocation) (int, error) {
	switch shell := in.arguments()[0]; shell {
	case "bash":
		printCases(bashScript, in.App)
	case "zsh":
		printCases(zshScript, in.App)
	case "fish":
		printFish(in.App)
	default:
		return 0, fmt.Errorf("there is no completion for %q: choose bash, zsh or fish", text.Brief(shell, 40))
	}
	return 0, nil
}

// printCases fills a script with the verbs, the flags of a run, and a case for each verb's flags.
func printCases(script string, app *cli.App) {
	var names []string
	var cases strings.Builder
	for _, c := range app.VisibleCommands() {
		names = append(names, c.Name)
		fmt.Fprintf(&cases, "\t%s) flags=%q ;;\n", c.Name, flagNames(c.Flags))
	}
	fmt.Printf(script, strings.Join(names, " "), flagNames(app.Flags), cases.String())
}

func flagNames(flags []cli.Flag) string {
	var names []string
	for _, f := range flags {
		names = append(names, "--"+f.Names()[0])
	}
	return strings.Join(names, " ")
}

func printFish(app *cli.App) {
	flags := func(verb string, flags []cli.Flag) {
		for _, f := range flags {
			value, usage := describe(f)
			takes := ""
			if s, ok := f.(*cli.StringFlag); ok && s.TakesFile {
				takes = " -rF"
			} else if value != "" {
				takes = " -x"
			}
			fmt.Printf("complete -c goalrun -n '__goalrun_in %s' -l %s%s -d %s\n", verb, f.Names()[0], takes, text.Quote(usage))
		}
	}
	fmt.Print(fishScript)
	flags("", app.Flags)
	for _, c := range app.VisibleCommands() {
		fmt.Printf("complete -c goalrun -n __fish_is_first_arg -a %s -d %s\n", c.Name, text.Quote(c.Usage))
		flags(c.Name, c.Flags)
	}
}
