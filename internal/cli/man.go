package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// roff keeps text from being read as markup, and hyphens fit to be pasted into a shell.
var roff = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n\n", "\n.PP\n", "\n.", "\n\\&.").Replace

// manual prints the man page. The library's own passes help through Markdown, which garbles it.
func manual(in invocation) (int, error) {
	app := in.App
	fmt.Printf(".TH GOALRUN 1\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n.nf\n%s\n.fi\n.SH DESCRIPTION\n%s\n",
		app.Name, roff(app.Usage), roff(app.UsageText), roff(app.Description))

	flags := func(flags []cli.Flag) {
		for _, f := range flags {
			value, usage := describe(f)
			if fallback := f.(cli.DocGenerationFlag).GetDefaultText(); value != "" && fallback != "" {
				usage += " (default: " + fallback + ")"
			}
			fmt.Printf(".TP\n\\fB%s\\fR\n%s\n", roff(form(f)), roff(usage))
		}
	}
	fmt.Println(".SH OPTIONS")
	flags(app.Flags)

	fmt.Println(".SH VERBS")
	var further []cli.Flag
	for _, c := range app.VisibleCommands() {
		fmt.Printf(".TP\n\\fB%s %s\\fR", app.Name, c.Name)
		for _, f := range slices.DeleteFunc(slices.Clone(c.Flags), func(f cli.Flag) bool { return f == cli.HelpFlag }) {
			fmt.Printf(" [%s]", strings.ReplaceAll(roff(form(f)), " ", `\ `))
			if !slices.ContainsFunc(slices.Concat(app.Flags, further), func(g cli.Flag) bool { return form(g) == form(f) }) {
				further = append(further, f)
			}
		}
		_, args, _ := strings.Cut(c.UsageText, " "+c.Name)
		fmt.Printf("%s\n%s\n", roff(args), roff(c.Usage))
	}
	fmt.Println(".PP\nOptions that only verbs take:")
	flags(further)

	fmt.Println(".SH FILES\n.TP\n.I ~/.local/state/goalrun\nA folder for each run. GOALRUN_STATE_DIR or XDG_STATE_HOME moves it.")
	return 0, nil
}

// describe returns the word for a flag's value, if it takes one, and its help. The help has that word in backticks.
func describe(f cli.Flag) (value, usage string) {
	usage = f.(cli.DocGenerationFlag).GetUsage()
	if parts := strings.Split(usage, "`"); len(parts) > 1 {
		value = parts[1]
	}
	return value, strings.ReplaceAll(usage, "`", "")
}

// form is a flag as it is typed, such as "--max N".
func form(f cli.Flag) string {
	value, _ := describe(f)
	return strings.TrimSpace("--" + f.Names()[0] + " " + value)
}
