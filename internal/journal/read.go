package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"goalrun/internal/goal"
)

// ErrEmpty says that a run ended before its first line was whole.
var ErrEmpty = errors.New("the run has recorded nothing")

// Entries calls yield for each whole line from a byte offset on, until it
// returns false, and returns the offset to go on from. A torn last line is left out.
func (r Run) Entries(offset int64, yield func(Entry) bool) (int64, error) {
	f, err := os.Open(r.Path(logFile))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, ErrEmpty
	} else if err != nil {
		return 0, err
	}
	defer f.Close()
	lines := bufio.NewReader(io.NewSectionReader(f, offset, 1<<62))
	for {
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF) && offset == 0:
			return 0, ErrEmpty
		case errors.Is(err, io.EOF):
			return offset, nil
		case err != nil:
			return offset, err
		}
		var e Entry
		err = json.Unmarshal(line, &e)
		if offset == 0 && e.Format > format {
			return 0, fmt.Errorf("the journal %s has format %d, and this goalrun reads up to %d: upgrade goalrun", f.Name(), e.Format, format)
		}
		if err != nil || offset == 0 && e.Format < 1 {
			// A power cut can leave the end of a line on disk without its beginning.
			if _, end := lines.Peek(1); errors.Is(end, io.EOF) && offset > 0 {
				return offset, nil
			}
			return offset, r.damaged(offset)
		}
		offset += int64(len(line))
		if !yield(e) {
			return offset, nil
		}
	}
}

func (r Run) damaged(offset int64) error {
	fix := "remove the run's folder to start afresh"
	if offset > 0 {
		fix = fmt.Sprintf("cut it to its first %d bytes to go on from there, or %s", offset, fix)
	}
	return fmt.Errorf("the journal %s is damaged at byte %d: %s", r.Path(logFile), offset, fix)
}

// Load returns the run as it last stood.
func (r Run) Load() (Record, error) {
	record, _, _, err := r.replay()
	return record, err
}

func (r Run) replay() (record Record, written fields, size int64, err error) {
	written = fields{}
	size, err = r.Entries(0, func(e Entry) bool {
		written.apply(e.Set)
		return true
	})
	if err != nil {
		return record, nil, 0, err
	}
	if record, err = written.record(); err != nil || len(record.Options.Command) == 0 {
		return record, nil, 0, r.damaged(0)
	}
	// Another run may have taken the goal over with its conversation, and cleared it.
	if record.Exists() && r.Cleared(record.ID) {
		record.State, _, err = goal.Step(record.State, record.At, goal.Clear{})
	}
	return record, written, size, err
}

// Name returns the run's --name, even from a journal that Load refuses, so that no name is taken twice.
func (r Run) Name() string {
	var first struct {
		Set struct{ Options struct{ Name string } }
	}
	if f, err := os.Open(r.Path(logFile)); err == nil {
		defer f.Close()
		_ = json.NewDecoder(f).Decode(&first) // Load reports the damage
	}
	return first.Set.Options.Name
}
