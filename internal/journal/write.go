package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"goalrun/internal/goal"
)

const (
	lockWait = 300 * time.Millisecond // another process may be testing the lock
	lockPoll = 10 * time.Millisecond
	clockGap = time.Minute // between lines that record only the time spent
)

// ErrLive says that another process has the run.
var ErrLive = errors.New("the run is live")

// A Journal is a run that this process alone may write to.
type Journal struct {
	Run
	Record Record // as it stood when the journal was opened

	lock    *flock.Flock
	log     *os.File
	size    int64
	written fields
	wrote   time.Time
	synced  bool
}

// Create starts a new run of the project.
func (p Project) Create(options Options) (*Journal, error) {
	j := &Journal{Run: p.newRun(), Record: Record{Dir: p.dir, Options: options, State: goal.New(options.Settings)}}
	err := os.MkdirAll(j.dir, private)
	if err == nil {
		err = j.acquire()
	}
	if err == nil {
		if err = errors.Join(j.openLog(), j.Append(j.Record, nil)); err != nil {
			j.Close()
		}
	}
	if err != nil {
		_ = os.RemoveAll(j.dir) // it holds nothing yet
		return nil, unwritable(err)
	}
	return j, nil
}

// Open takes over a run that is not live. A journal that cannot be read stays untouched.
func (r Run) Open() (*Journal, error) {
	j := &Journal{Run: r}
	if err := j.acquire(); errors.Is(err, ErrLive) {
		return nil, err
	} else if err != nil {
		return nil, unwritable(err)
	}
	var err error
	if j.Record, j.written, j.size, err = r.replay(); err == nil {
		err = unwritable(j.openLog())
	}
	if err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

func (j *Journal) acquire() error {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	j.lock = flock.New(j.Path(lockFile))
	_, err := j.lock.TryLockContext(ctx, lockPoll)
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrLive
	}
	return err
}

// openLog drops a torn last line, so that the next one begins on a line of its own.
func (j *Journal) openLog() (err error) {
	if j.log, err = os.OpenFile(j.Path(logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	return j.log.Truncate(j.size)
}

// Append records the notes and what has changed. A line that cannot be written
// whole is taken back. It survives a crash at once, and a power cut after Sync.
func (j *Journal) Append(r Record, notes []goal.Note) error {
	next, err := fieldsOf(r)
	if err != nil {
		return err
	}
	e := Entry{Time: time.Now(), Events: notes, Set: j.written.patchTo(next)}
	onlyClock := len(e.Set) == 1 && e.Set["active"] != nil && e.Time.Sub(j.wrote) < clockGap
	if len(notes) == 0 && (len(e.Set) == 0 || onlyClock) {
		return nil
	}
	if j.size == 0 {
		e.Format = format
	}
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if _, err := j.log.Write(append(line, '\n')); err != nil {
		return errors.Join(err, j.log.Truncate(j.size))
	}
	j.size, j.written, j.wrote = j.size+int64(len(line))+1, next, e.Time
	return nil
}

// Sync puts all that was appended on the disk.
func (j *Journal) Sync() error {
	if !j.synced {
		j.synced = true
		// The new folder must be found again, too. Not every file system can sync one.
		for _, path := range []string{j.dir, filepath.Dir(j.dir), j.root} {
			if dir, err := os.Open(path); err == nil {
				_ = dir.Sync()
				dir.Close()
			}
		}
	}
	return j.log.Sync()
}

// Close lets go of the run.
func (j *Journal) Close() {
	if j.log != nil {
		j.log.Close()
	}
	_ = j.lock.Close() // the lock ends with the process at the latest
}

// Discard removes the run, and closes it.
func (j *Journal) Discard() {
	_ = os.RemoveAll(j.dir) // a folder that stays is passed over as empty
	j.Close()
}

// WriteFile replaces a private file in one step, so that no reader finds half of it.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), private); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the state folder cannot be written (%w): make room or mend its permissions, or set GOALRUN_STATE_DIR", err)
}
