package e2e

import (
	"testing"

	"goalrun/internal/e2e/model"
)

// A script's "goalrun ... &" ignores SIGINT, and nohup SIGHUP. The agent has a terminal of its own, and needs both.
func TestAgentInheritsNoIgnoredSignal(t *testing.T) {
	r := newRig(t)
	r.Model.Judge.Add(model.Done("it ran"))
	const goal = `for s in INT HUP; do sh -c "touch tried-$s; kill -$s \$\$; touch deaf" & wait; done`

	line := r.commandLine(program("sh"), "--json", "--goal", goal)
	r.start(append([]string{"sh", "-c", `trap '' INT HUP; exec "$@"`, "sh"}, line...)...).ends(0, "done")

	r.equal("tried, and deaf", []bool{r.exists("tried-INT"), r.exists("tried-HUP"), r.exists("deaf")}, []bool{true, true, false})
}
