package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"goalrun/internal/e2e/model"
)

const (
	faultsPerRun = 5
	parts        = 8 // of the work, one a turn
)

// A storm is one goal that is struck by faults until it has had its share.
type storm struct {
	*rig
	rng   *rand.Rand
	agent agent
	flags []string
	run   *run
}

// TestFaults strikes seeded runs with GOALRUN_TEST_FAULTS faults in all. One run in
// five is on the real pi. One in three has a check that never passes, and must
// reach its cap; the others must be done, and only once the work is.
func TestFaults(t *testing.T) {
	t.Parallel()
	total, err := strconv.Atoi(cmp.Or(os.Getenv("GOALRUN_TEST_FAULTS"), "60"))
	if err != nil {
		t.Fatal(err)
	}
	for seed := range (total + faultsPerRun - 1) / faultsPerRun {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &storm{rig: newRig(t), rng: rand.New(rand.NewPCG(uint64(seed), 3)), agent: quick}
			if seed%5 == 4 {
				s.agent = pi
			}
			s.weather(seed%3 != 2)
		})
	}
}

func (s *storm) weather(possible bool) {
	// The last part is held back, so that no run is over before its last fault.
	calm := make(chan struct{})
	release := sync.OnceFunc(func() { close(calm) })
	defer release()
	s.Model.Agent.Default(model.From(func(req *model.Request) model.Step {
		if s.built() >= parts-1 {
			return everyTurn(model.Shell("echo part >> parts")).After(calm)
		}
		return everyTurn(model.Shell("echo part >> parts"))
	}))
	s.Model.Judge.Default(model.Done("it says so"))
	check := fmt.Sprintf("test $(wc -l < parts) -ge %d && %v", parts, possible)
	s.flags = []string{"--name", "storm", "--goal", "build", "--check", check, "--max", fmt.Sprint(parts + 2), "--stall", "0", "--retry-base", "10ms", "--judge-timeout", "3s"}

	s.run = s.goal(s.agent, s.flags...)
	s.run.event("message", 1)
	for range faultsPerRun {
		// This pause is the random moment; nothing waits on it.
		time.Sleep(time.Duration(s.rng.IntN(250)) * time.Millisecond)
		s.strike()
	}
	release()
	for s.run.wait() == 1 {
		s.carryOn()
	}

	if possible {
		s.equal("verified, and the work is there", []bool{s.run.ends(0, "done").Verified, s.built() >= parts}, []bool{true, true})
	} else {
		s.equal("rounds", s.run.ends(4, "max_rounds").Rounds, parts+2)
	}
	s.equal("continuations in the journal", strings.Count(s.verb(0, "log").printed(), "sent the continuation"), s.status().Rounds)
	s.journal()
	s.nothingRuns()
}

func (s *storm) built() int {
	data, _ := os.ReadFile(s.Path("parts")) // It is not there at first.
	return strings.Count(string(data), "\n")
}

func (s *storm) strike() {
	if s.run.exited() {
		s.carryOn()
	}
	switch kind := s.rng.IntN(6); kind {
	case 0, 1, 2:
		_ = s.run.cmd.Process.Kill() // It may have just given up.
		s.run.wait()
		if kind == 2 {
			log := s.read(s.journal())
			first := strings.Index(log, "\n") + 1
			s.write(s.journal(), log[:first+s.rng.IntN(len(log)-first+1)])
		}
		s.restart()
	case 3:
		s.killAgent(s.run)
	case 4:
		s.Model.Judge.Add([]model.Step{model.Fail(http.StatusBadGateway, "down"), model.Drop(), model.Say("done, I guess")}[s.rng.IntN(3)])
	case 5:
		s.Model.Judge.Add(model.Hang())
	}
}

// killAgent kills all that runs in the rig but goalrun itself.
func (r *rig) killAgent(goalrun *run) {
	for pid := range r.Processes() {
		if pid != goalrun.cmd.Process.Pid {
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have gone with its parent.
		}
	}
}

// carryOn resumes a run that has ended, which only three failures in a row may cause.
func (s *storm) carryOn() {
	if reason := s.run.ends(1, "error").Reason; !strings.Contains(reason, "3 times in a row") {
		s.t.Fatalf("the run gave up: %s", reason)
	}
	s.restart()
}

func (s *storm) restart() {
	if s.rng.IntN(2) == 0 {
		s.run = s.goal(s.agent, s.flags...)
	} else {
		s.run = s.start("goalrun", "resume", "--json")
	}
	s.run.event("start", 1)
}
