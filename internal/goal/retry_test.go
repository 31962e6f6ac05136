package goal

import (
	"strings"
	"testing"
	"time"

	"goalrun/internal/fault"
)

func TestAgentErrors(t *testing.T) {
	fails := agentFails(transient)
	follow(t, map[string]rule{
		"the default schedule, and then error": {
			moves: moves(set, times(5, fails, wake), fails),
			log:   "objective 1m retry 2m retry 4m retry 5m retry 5m retry", status: Error, reason: "5 cool-downs: 500",
		},
		"a good turn resets the count": {
			moves: moves(set, times(2, fails, wake), round, fails, wake),
			log:   "objective 1m retry 2m retry judge continuation 1m retry", status: Active, rounds: 1, last: []string{"build a house"},
		},
		"longer if the provider says so": {
			moves: moves(set, agentFails(fault.Fault{Kind: fault.Transient, Until: epoch.Add(7 * time.Minute)}), wake), log: "objective 7m retry", status: Active,
		},
		"never shorter": {
			moves: moves(set, agentFails(fault.Fault{Kind: fault.Transient, Until: epoch.Add(time.Second)}), wake), log: "objective 1m retry", status: Active,
		},
		"a login error ends it at once":  {moves: moves(set, agentFails(fatal)), log: "objective", status: Error, reason: "401 bad key"},
		"the person's message resumes":   {moves: moves(set, agentFails(fatal), do(Message{"logged in"}), ended, done), log: "objective judge", status: Done},
		"resume cuts a cool-down short":  {moves: moves(set, fails, do(Resume{})), log: "objective retry", status: Active},
		"a death restates the goal":      {moves: moves(set, do(Died{"was killed"})), log: "objective restart resume", status: Active, last: []string{"build a house"}},
		"the third death in a row":       {moves: moves(set, times(3, do(Died{"was killed"}))), log: "objective restart resume restart resume", status: Error, reason: "3 times"},
		"a death while judging rejudges": {moves: moves(set, ended, do(Died{"was killed"}), done), log: "objective judge restart judge", status: Done},
		"a good turn resets the deaths": {
			moves: moves(set, times(2, do(Died{})), round, do(Died{})), log: "objective restart resume restart resume judge continuation restart resume", status: Active, rounds: 1,
		},
	})
}

func TestUsageLimits(t *testing.T) {
	unknown := agentFails(limitUntil(time.Time{}))
	follow(t, map[string]rule{
		"until the stated reset": {
			moves: moves(set, agentFails(limitUntil(epoch.Add(5*time.Hour))), stands(UsageLimit), wake), log: "objective 5h1m retry", status: Active,
		},
		"a laptop that wakes after the reset": {
			moves: moves(set, agentFails(limitUntil(epoch.Add(time.Hour))), pass(time.Minute), stands(UsageLimit), pass(8*time.Hour)), log: "objective retry", status: Active,
		},
		"no stated reset":         {moves: moves(set, unknown, wake), log: "objective 30m retry", status: Active},
		"a reset that has passed": {moves: moves(set, agentFails(limitUntil(epoch.Add(-time.Minute))), wake), log: "objective 30m retry", status: Active},
		"it gives up after 24 hours": {
			moves: moves(set, times(48, unknown, wake), unknown), log: "objective" + strings.Repeat(" 30m retry", 48), status: UsageLimit, reason: "has lasted 24 hours",
		},
		"a reset days away": {moves: moves(set, agentFails(limitUntil(epoch.Add(72*time.Hour)))), log: "objective", status: UsageLimit, reason: "2026-03-04 22:00"},
		"the timeout counts sleep": {
			with:  func(s *State) { s.Settings.Timeout = 2 * time.Hour },
			moves: moves(set, agentFails(limitUntil(epoch.Add(5*time.Hour))), wake), log: "objective 2h", status: Timeout,
		},
	})
}

func TestJudgeErrors(t *testing.T) {
	fails := judgeFails(transient)
	follow(t, map[string]rule{
		"the judge alone is retried": {moves: moves(set, ended, fails, wake, fails, wake, done), log: "objective judge 1m judge 2m judge", status: Done},
		"the third in a row":         {moves: moves(set, ended, fails, wake, fails, wake, fails), log: "objective judge 1m judge 2m judge", status: Error, reason: "3 times"},
		"a login error":              {moves: moves(set, ended, judgeFails(fatal)), log: "objective judge", status: Error, reason: "401"},
		"a usage limit is no failure": {
			moves: moves(set, ended, times(4, judgeFails(limitUntil(time.Time{})), stands(UsageLimit), wake), done),
			log:   "objective judge" + strings.Repeat(" 30m judge", 4), status: Done,
		},
	})
}
