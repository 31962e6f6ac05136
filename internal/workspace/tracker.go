// Package workspace runs a goal's checks, and tells what has changed on disk
// since the goal began.
//
// It only reads the project: git is asked nothing that writes, no link is
// followed out of the project, and only regular files are opened.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"goalrun/internal/text"
)

// A Tracker compares a project with its baseline. It is safe for concurrent use.
type Tracker struct {
	dir, store string
	environ    []string
	ignore     []string

	mu       sync.Mutex
	base     *baseline
	latest   *snapshot
	starts   map[string]content // by version ID: what the last Changes read of the baseline
	excluded map[string]bool    // by repository: whether it ignores the project as a whole
}

// NewTracker returns a Tracker of the project in dir, which keeps its baseline
// in the private folder store and goes on with one that it finds there.
//
// The secrets of environ (nil is this process's) are masked. The files and
// folders in ignore never count, nor do store and the files that stdout and
// stderr are redirected to.
func NewTracker(dir, store string, environ []string, ignore []string) *Tracker {
	if environ == nil {
		environ = os.Environ()
	}
	return &Tracker{dir: dir, store: store, environ: environ, ignore: append([]string{store}, ignore...), excluded: map[string]bool{}}
}

// Begin takes the baseline for a new goal, in place of any earlier one.
func (t *Tracker) Begin(ctx context.Context, objective string) error {
	return t.with(ctx, func(p *project) error {
		// No baseline at all is better than that of another goal.
		t.base, t.latest, t.starts = nil, nil, nil
		_ = os.Remove(filepath.Join(t.store, baselineFile))
		base, err := takeBaseline(ctx, p, objective)
		if err != nil {
			return err
		}
		if err := base.save(ctx, p, t.store); err != nil {
			return fmt.Errorf("keeping the project's starting state: %w", err)
		}
		t.base = base
		return nil
	})
}

// Mark returns a fingerprint of the project's content and commits. Two marks
// taken under one baseline are equal if nothing changed between them.
func (t *Tracker) Mark(ctx context.Context) (string, error) {
	var mark string
	err := t.with(ctx, func(p *project) (err error) {
		// A mark needs no baseline, and Changes reports a missing one.
		base := &baseline{}
		if t.load() == nil {
			base = t.base
		}
		if t.latest, err = scan(ctx, p, base, t.latest); err == nil {
			mark = t.latest.fingerprint(base.Named)
		}
		return err
	})
	return mark, err
}

// Changes returns what changed between Begin and the latest Mark, or now if
// there has been none. The text of a diff is read from the file as it is now.
func (t *Tracker) Changes(ctx context.Context, objective string, checks []string) (Changes, error) {
	var changes Changes
	err := t.with(ctx, func(p *project) (err error) {
		if err = t.load(); err != nil {
			return err
		}
		if t.latest == nil {
			if t.latest, err = scan(ctx, p, t.base, nil); err != nil {
				return err
			}
		}
		c := compare(ctx, p, t.base, t.latest)
		named := c.named(ctx, objective)
		c.findScripts(checks)
		starts := c.load(ctx, named, t.store, t.starts)
		// Cancelled git commands would pass for a lost history.
		if err = ctx.Err(); err == nil {
			t.starts, changes = starts, c.describe(named)
		}
		return err
	})
	return changes, err
}

func (t *Tracker) load() (err error) {
	if t.base != nil {
		return nil
	}
	t.base, err = loadBaseline(t.store)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("the project's starting state was not recorded")
	case err != nil:
		return fmt.Errorf("the project's starting state in %s is unreadable: %w", t.store, err)
	}
	return nil
}

// with runs one call at a time. A cancelled one gives up the lock quickly.
func (t *Tracker) with(ctx context.Context, call func(*project) error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	p, err := openProject(t.dir, t.ignore)
	if err != nil {
		return fmt.Errorf("reading the project: %w", err)
	}
	defer p.root.Close()
	p.masker, p.gitEnv, p.excluded = text.NewMasker(t.environ), gitEnv(t.environ), t.excluded
	return call(p)
}
