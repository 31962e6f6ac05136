package kit

import (
	"bufio"
	"errors"
	"io"
	"os"

	"goalrun/internal/agent"
)

// maxLine bounds the memory for one line of a record. A longer one is skipped.
const maxLine = 16 << 20

// A Record follows the JSON lines that an agent appends to its session file.
// It reads only when it is told to, so it costs nothing while the agent rests.
// One value serves a whole run. It is not safe for concurrent use.
type Record struct {
	Post func(agent.Event) // gets NoRecord, once

	path   string
	offset int64 // behind the last whole line
	size   int64 // of the file at the last read
	known  bool  // a line was understood since the last Verify
	lost   bool
}

// Follow changes to another file, which need not exist yet. With skip, what it
// holds now is passed over. The file that is already followed keeps its place.
func (r *Record) Follow(path string, skip bool) {
	if path == r.path {
		return
	}
	r.path, r.offset, r.size = path, 0, 0
	if info, err := os.Stat(path); skip && err == nil {
		r.offset = info.Size()
	}
}

// Path is the file that is followed, or "".
func (r *Record) Path() string { return r.path }

// Lost reports whether the screen has taken the record's place.
func (r *Record) Lost() bool { return r.lost }

// Drain hands each new whole line to take, which must not keep it, and which
// reports whether the line is of a kind that shows the format to be known.
// A file that has shrunk is read again from its start. A lost record gives nothing.
func (r *Record) Drain(take func(line []byte) bool) {
	info, err := os.Stat(r.path)
	if r.lost || err != nil || info.Size() == r.size || !info.Mode().IsRegular() {
		return
	}
	f, err := os.Open(r.path)
	if err != nil {
		return
	}
	defer f.Close()
	if r.size = info.Size(); r.size < r.offset {
		r.offset = 0
	}
	in := bufio.NewReader(io.NewSectionReader(f, r.offset, r.size-r.offset))
	var line []byte
	for length := 0; ; {
		part, err := in.ReadSlice('\n')
		if length += len(part); length <= maxLine {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil:
			return // a torn line is read again once it is whole
		case length <= maxLine && take(line):
			r.known = true
		}
		r.offset += int64(length)
		line, length = line[:0], 0
	}
}

// Verify is for the end of a turn that must have left a trace. If no line was
// understood since the last call, it gives the record up.
func (r *Record) Verify() {
	_, err := os.Stat(r.path)
	switch {
	case r.known:
	case err != nil:
		r.Lose("the agent's session record is missing")
	default:
		r.Lose("the agent's session record has an unknown format")
	}
	r.known = false
}

// Lose gives the record up, and says why unless that has been said.
func (r *Record) Lose(why string) {
	if !r.lost {
		r.lost = true
		r.Post(agent.NoRecord{Why: why})
	}
}
