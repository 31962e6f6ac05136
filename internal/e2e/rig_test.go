package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"goalrun/internal/e2e/model"
	"goalrun/internal/e2e/sandbox"
	"goalrun/internal/text"
)

const (
	patience = 90 * time.Second // the limit of every wait; only a failing test pays it
	poll     = 10 * time.Millisecond
	shown    = 4000 // characters of each output that a failed test prints
)

// bin holds the programs under test: goalrun and fake.
var bin string

func TestMain(m *testing.M) {
	build := []string{".", "./internal/e2e/fake"}
	if !slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.bench=") }) {
		build = slices.Insert(build, 0, "-race")
	}
	ignored := slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGHUP}, func(s os.Signal) bool { return !signal.Ignored(s) })
	os.Exit(sandbox.Run(build, func(dir string) int {
		// Under "nohup make test &", goalrun would inherit these as ignored, and
		// not heed the tests that send them. A caught signal is not inherited.
		for _, s := range ignored {
			signal.Notify(make(chan os.Signal, 1), s)
		}
		bin = dir
		return m.Run()
	}))
}

// noteSources lists the checkout's folders. go test cannot see that these tests
// depend on all of them, and would otherwise reuse a pass after they change.
var noteSources = sync.OnceValue(func() error {
	return filepath.WalkDir("../..", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == ".git" || entry.Name() == ".tools") && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
})

// A rig is one test's sandbox, and what has been started in it.
type rig struct {
	*sandbox.Box
	t        testing.TB
	prepared map[string]bool // by agent name
	latest   *process
}

// newRig makes the test parallel and gives it a rig.
func newRig(t *testing.T) *rig {
	t.Parallel()
	return openRig(t)
}

// openRig is newRig for a benchmark, or for a test's second rig.
func openRig(t testing.TB) *rig {
	r := &rig{t: t, prepared: map[string]bool{}}
	r.must(noteSources())
	box, err := sandbox.New(bin)
	r.must(err)
	r.Box = box
	r.Env["GORACE"] = "atexit_sleep_ms=0 log_path=" + r.Dir + "/race"
	r.Env["FAKE_URL"] = r.Model.BaseURL()
	r.Env["FAKE_LOG"] = r.Dir
	t.Cleanup(r.close)
	return r
}

func (r *rig) close() {
	races, _ := filepath.Glob(r.Dir + "/race.*")
	for _, race := range races {
		r.t.Errorf("data race:\n%s", r.read(race))
	}
	if r.t.Failed() {
		r.t.Logf("model requests:\n%s%s", describe("agent", r.Model.Agent), describe("judge", r.Model.Judge))
		r.t.Logf("the fake agent's events:\n%s", text.Clip(r.read(r.Dir+"/events"), shown))
	}
	if err := r.Close(); err != nil {
		r.t.Error(err)
	}
}

func describe(name string, script *model.Script) string {
	var lines strings.Builder
	for _, req := range script.Requests() {
		fmt.Fprintf(&lines, "%s %s %d:", req.Arrived.Format("15:04:05.000"), name, req.Number)
		for _, last := range req.Messages[max(0, len(req.Messages)-1):] {
			fmt.Fprintf(&lines, " %s %q", last.Role, text.Clip(last.Text, shown/4))
		}
		lines.WriteString("\n")
	}
	return text.Clip(lines.String(), 2*shown)
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// write, read, exists and sh take names relative to the project.
func (r *rig) write(name, content string) {
	r.t.Helper()
	r.must(r.Write(name, content))
}

// read returns "" for a file that is not there.
func (r *rig) read(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(r.Path(name))
	if !os.IsNotExist(err) {
		r.must(err)
	}
	return string(data)
}

func (r *rig) exists(name string) bool {
	_, err := os.Stat(r.Path(name))
	return err == nil
}

func (r *rig) sh(script string) string {
	r.t.Helper()
	out, err := r.Sh(script)
	r.must(err)
	return out
}

// until waits for a condition. what completes "waiting for".
func (r *rig) until(what string, condition func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(poll) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up after %v of waiting for %s", patience, what)
		}
	}
}

// never watches for a while that something does not happen.
func (r *rig) never(what string, during time.Duration, condition func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(during); time.Now().Before(deadline); time.Sleep(poll) {
		if condition() {
			r.t.Fatalf("this must not happen: %s", what)
		}
	}
}

// asked waits for the agent's nth model request, counting from 1.
func (r *rig) asked(n int) *model.Request {
	r.t.Helper()
	return r.request(r.Model.Agent, n, "of the agent")
}

// judged waits for the judge's nth request.
func (r *rig) judged(n int) *model.Request {
	r.t.Helper()
	return r.request(r.Model.Judge, n, "of the judge")
}

func (r *rig) request(script *model.Script, n int, whose string) *model.Request {
	r.t.Helper()
	r.latest.until(fmt.Sprint("request ", n, " ", whose), func() bool { return len(script.Requests()) >= n })
	return script.Requests()[n-1]
}

// counts checks how many requests the agent and the judge have made so far.
func (r *rig) counts(agent, judge int) {
	r.t.Helper()
	r.equal("requests of the agent and of the judge", []int{len(r.Model.Agent.Requests()), len(r.Model.Judge.Requests())}, []int{agent, judge})
}

// nothingRuns waits until no process that was started in the rig is left.
func (r *rig) nothingRuns() {
	r.t.Helper()
	defer func() {
		if r.t.Failed() {
			r.t.Log("running:", r.Processes())
		}
	}()
	r.until("every process to end", func() bool { return len(r.Processes()) == 0 })
}

func (r *rig) equal(what string, got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) contains(what, got string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			r.t.Errorf("%s lacks %q:\n%s", what, text.Clip(part, shown/4), text.Clip(got, shown))
		}
	}
}

func (r *rig) lacks(what, got string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if before, after, found := strings.Cut(got, part); found {
			r.t.Errorf("%s holds %q: %q", what, part, text.Tail(before, 200)+part+text.Head(after, 200))
		}
	}
}
