package main

import (
	"time"

	"goalrun/internal/e2e/model"
)

// wordPause is slow enough for a person to follow the screen.
const wordPause = 110 * time.Millisecond

const source = `exports.slug = (title) =>
  title
    .replace(" ", "-");
`

// tests print a line each: node's own runner would fill the screen with stack traces.
const tests = `const { slug } = require("./slug.js");

for (const [title, want] of [["Hello", "hello"], ["a b, c", "a-b-c"], ["done!", "done"]]) {
  const got = slug(title);
  console.log("%s slug(%j) is %j, want %j", got === want ? "ok  " : "FAIL", title, got, want);
  if (got !== want) process.exitCode = 1;
}
`

// script writes three turns of the agent, and the verdict on each.
func script(server *model.Server, watched bool) {
	add := func(script *model.Script, steps ...model.Step) {
		for _, step := range steps {
			if watched {
				step = step.Slowly(wordPause)
			}
			script.Add(step)
		}
	}
	edit := func(before, after string) model.Step {
		return model.Call("edit", map[string]any{
			"path": "slug.js", "edits": []map[string]string{{"oldText": before, "newText": after}},
		})
	}
	add(server.Agent,
		model.Shell(check).Saying("(I am a scripted model.) First I will see which tests fail."),
		edit("  title\n", "  title\n    .toLowerCase()\n").Saying("All three fail. I will start with the letter case."),
		model.Say("One of the three tests is fixed, and two are left. Shall I continue?"),

		edit(`" ", "-")`, `/[^a-z0-9]+/g, "-")`).Saying("Each run of other characters must become one dash."),
		model.Say("That was the last bug. All tests pass now, and the work is complete."),

		edit(`"-");`, `"-")`+"\n"+`    .replace(/^-|-$/g, "");`).Saying("I was wrong: the check shows a dash left at the end."),
		model.Shell(check).Saying("This time I will run the tests before I say so."),
		model.Say("All three tests pass, as the output above shows."),
	)
	add(server.Judge,
		model.NotDone("two tests still fail, and asking to continue is not finishing", "fix the other two tests"),
		model.Done("the agent says that all tests pass"),
		model.Done("all three tests pass"),
	)
}
