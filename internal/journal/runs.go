package journal

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	logFile    = "journal.jsonl"
	lockFile   = "lock"
	socketFile = "socket"

	private  = 0o700
	nameWait = 10 * time.Second
)

// A Project is the runs that were started in one folder.
type Project struct{ root, dir, runs string }

// Here returns the project of the current folder.
func Here() (Project, error) {
	root, err := stateRoot()
	if err != nil {
		return Project{}, fmt.Errorf("there is no place for the state folder (%w): set GOALRUN_STATE_DIR", err)
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return Project{}, fmt.Errorf("the current folder is gone (%w): change to another", err)
	}
	return Project{root: root, dir: dir, runs: filepath.Join(root, digest(dir))}, nil
}

func stateRoot() (string, error) {
	if dir := os.Getenv("GOALRUN_STATE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "goalrun"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "goalrun"), err
}

// digest makes any text fit to be a file's name.
func digest(s string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(s))) }

// Runs lists the project's runs, the one that was last written to first.
func (p Project) Runs() ([]Run, error) {
	entries, err := os.ReadDir(p.runs)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the state folder cannot be read: %w", err)
	}
	var runs []Run
	for _, entry := range entries {
		r := p.run(p.runs, entry.Name())
		if info, err := os.Stat(r.Path(logFile)); err == nil {
			r.Updated = info.ModTime()
			runs = append(runs, r)
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(b.ID, a.ID)) })
	return runs, nil
}

// Find returns the run with this ID, from whatever folder it was started.
func (p Project) Find(id string) (Run, bool) {
	projects, _ := os.ReadDir(p.root)
	for _, project := range projects {
		r := p.run(filepath.Join(p.root, project.Name()), id)
		if _, err := os.Stat(r.Path(logFile)); err == nil && id == filepath.Base(id) {
			return r, true
		}
	}
	return Run{}, false
}

// Named returns the project's newest run of this name.
func (p Project) Named(name string) (Run, bool, error) {
	runs, err := p.Runs()
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(b.ID, a.ID) })
	for _, r := range runs {
		if r.Name() == name {
			return r, true, nil
		}
	}
	return Run{}, false, err
}

// LockNames keeps other processes from taking a name until unlock is called.
func (p Project) LockNames() (unlock func(), err error) {
	if err := os.MkdirAll(p.runs, private); err != nil {
		return nil, unwritable(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), nameWait)
	defer cancel()
	lock := flock.New(filepath.Join(p.runs, lockFile))
	if _, err := lock.TryLockContext(ctx, lockPoll); ctx.Err() != nil {
		return nil, fmt.Errorf("another goalrun has held %s for %v: try again", lock.Path(), nameWait)
	} else if err != nil {
		return nil, unwritable(err)
	}
	return func() { _ = lock.Close() }, nil
}

func (p Project) run(parent, id string) Run {
	return Run{ID: id, root: p.root, dir: filepath.Join(parent, id)}
}

// newRun names a run so that names sort by the time of their start.
func (p Project) newRun() Run {
	start := strings.Replace(time.Now().UTC().Format("060102-150405.000"), ".", "-", 1)
	return p.run(p.runs, start+strings.ToLower(rand.Text()[:4]))
}

// A Run is one run's folder.
type Run struct {
	ID        string
	Updated   time.Time // set by Runs
	root, dir string
}

// Path returns the path of a file in the run's folder or, with no name, the folder's.
func (r Run) Path(name ...string) string { return filepath.Join(r.dir, filepath.Join(name...)) }

// Root returns the state folder.
func (r Run) Root() string { return r.root }

// Live reports whether a process has the run.
func (r Run) Live() bool {
	lock := flock.New(r.Path(lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Socket returns the path of the run's socket. After a crash it is still there.
func (r Run) Socket() string {
	path, _ := os.ReadFile(r.Path(socketFile))
	return string(path)
}

// SetSocket records the path of the run's socket or, if it is empty, that there is none.
func (j *Journal) SetSocket(path string) error {
	if path == "" {
		return os.Remove(j.Path(socketFile))
	}
	return unwritable(WriteFile(j.Path(socketFile), []byte(path)))
}

// Forget marks a goal as cleared, for every run and conversation that holds it.
func (r Run) Forget(goalID string) error { return unwritable(WriteFile(r.tombstone(goalID), nil)) }

// Cleared reports whether a goal was cleared.
func (r Run) Cleared(goalID string) bool {
	_, err := os.Stat(r.tombstone(goalID))
	return err == nil
}

func (r Run) tombstone(goalID string) string { return filepath.Join(r.root, "cleared", digest(goalID)) }
