package e2e

import (
	"fmt"
	"os/exec"
	"regexp"
	"sync"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
)

// maxResidentMB is the most memory that goalrun may have resident, whatever the agent prints.
const maxResidentMB = 30

// buildPlain builds the programs without the race detector, which multiplies their memory.
var buildPlain = sync.OnceValue(func() error {
	if out, err := exec.Command("go", "build", "-o", bin+"/plain/", "../..", "./fake").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
})

func newPlainRig(t *testing.T) *rig {
	r := newRig(t)
	r.must(buildPlain())
	r.Env["PATH"] = bin + "/plain:" + r.Env["PATH"]
	return r
}

func (p *process) stayedSmall() {
	p.t.Helper()
	if peak := p.usage().peakMB(); peak > maxResidentMB {
		p.t.Errorf("goalrun had %.0f MB resident, want at most %d", peak, maxResidentMB)
	}
}

func TestLoadOfOutputWithoutAnEnd(t *testing.T) {
	t.Parallel()
	const half = 50_000_000
	for name, opening := range map[string]string{"line": "", "OSC": `\033]0;`, "DCS": `\033P`, "CSI": `\033[`} {
		t.Run(name, func(t *testing.T) {
			r := newPlainRig(t)
			// The marks are digits too, so that they end no sequence.
			part := fmt.Sprintf(`head -c %d /dev/zero | tr '\0' 1; `, half)
			w := r.begin(goalRelay, "head -c 1 >/dev/null; printf '"+opening+"'; "+part+"printf 2468; "+part+"printf 13579; exec cat")
			w.press("x")
			got := w.await("12468")
			r.equal("the status in mid-output", r.status().Status, "active")
			if got += w.await("113579"); got < 2*half {
				t.Errorf("%d bytes reached the terminal, want %d", got, 2*half)
			}
			r.equal("the status afterwards", r.status().Status, "active")
			w.stayedSmall()
		})
	}
}

func TestLoadOnATerminalThatStopsReading(t *testing.T) {
	const size = 50_000_000
	r := newPlainRig(t)
	w := r.begin(goalRelay, fmt.Sprintf(`head -c 1 >/dev/null; touch printing; yes 'a line' | head -c %d; touch printed; printf END; exec cat`, size))
	w.press("x")
	w.until("the output to begin", func() bool { return r.exists("printing") })

	r.never("goalrun took the output and did not hold the agent back", 3*time.Second, func() bool {
		r.equal("the status", r.status().Status, "active")
		return r.exists("printed")
	})
	r.verb(0, "max", "7")
	r.equal("the new limit", r.status().Max, 7)

	if got := w.await("END"); got < size {
		t.Errorf("%d bytes reached the terminal, want %d", got, size)
	}
	w.stayedSmall()
}

func TestLoadOfFiftyRunsSideBySide(t *testing.T) {
	const count = 50
	r := newPlainRig(t)
	r.must(r.Git())
	job := regexp.MustCompile(`job-\d+`)
	r.Model.Agent.Default(model.From(func(req *model.Request) model.Step {
		return model.Say(fmt.Sprintf("Part %d of %s is written.", len(req.Texts("user")), job.FindString(req.Text())))
	}))
	r.Model.Judge.Default(model.From(func(req *model.Request) model.Step {
		if last := regexp.MustCompile(`Part 3 of (job-\d+)`).FindStringSubmatch(req.Text()); last != nil {
			return model.Done(last[1] + " is whole")
		}
		return model.NotDone("a part is missing", "write the next")
	}))

	var runs []*run
	for i := range count {
		runs = append(runs, r.goal(quick, "--goal", fmt.Sprint("write job-", i), "--check", "true"))
	}
	ids := map[string]bool{}
	for i, run := range runs {
		end := run.ends(0, "done")
		r.equal("the end", []any{end.Reason, end.Rounds, end.Verified}, []any{fmt.Sprint("job-", i, " is whole"), 2, true})
		ids[end.Run] = true
	}
	r.equal("distinct runs", len(ids), count)
	r.counts(3*count, 3*count)
	r.nothingRuns()
}
