package workspace

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// maxHashed is the size past which a file is known by its size and time alone.
	maxHashed = 32 << 20
	// A file system's clock ticks no slower than fineTick if it has fractions
	// of a second, and than coarseTick if not.
	fineTick   = 20 * time.Millisecond
	coarseTick = 2 * time.Second
)

// The modes of git's trees.
const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeRepository = "160000"
)

// A snapshot is the state of the project: a commit for each repository in it,
// and a record of each file that no commit vouches for.
type snapshot struct {
	Repos map[string]repository // by folder
	Files map[string]record
	// Rest sums up what was past the caps, and is zero if nothing was.
	Rest uint64
}

type repository struct {
	Head   string // empty before the first commit
	Pinned string // of a submodule: the commit that its parent's HEAD names
	Tree   string // of a project below its repository's top: its own part of Head
}

// A version identifies a file's content. The zero version is no file.
type version struct{ Mode, ID string }

type record struct {
	Version   version
	Committed version // in its repository's HEAD
	Stamp     stamp   // while this holds, so does Version; zero if too fresh to trust
}

type stamp struct {
	Inode                   uint64
	Size, Modified, Changed int64
}

func stampOf(info fs.FileInfo) stamp {
	s := stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
	if sys, ok := info.Sys().(*syscall.Stat_t); ok {
		s.Inode, s.Changed = sys.Ino, changeTime(sys)
	}
	return s
}

// before reports whether the last change was surely before t, so that any
// change after t gives another stamp.
func (s stamp) before(t time.Time) bool {
	tick := fineTick
	if s.Changed%int64(time.Second) == 0 {
		tick = coarseTick
	}
	return time.Unix(0, s.Changed).Add(tick).Before(t)
}

// A hasher makes records, and reads no more than its budget of bytes for them.
type hasher struct {
	*project
	known  []map[string]record
	budget int64
	buffer []byte
}

// record describes a file, of which info is nil if it is gone. Its ID is the
// one that git would give it, unless it cannot be read within the caps.
func (h *hasher) record(name string, info fs.FileInfo) record {
	if info == nil {
		return record{}
	}
	now, current := time.Now(), stampOf(info)
	for _, files := range h.known {
		if r, ok := files[name]; ok && r.Stamp == current {
			return record{Version: r.Version, Stamp: current}
		}
	}
	r := record{Version: version{Mode: modeFile}}
	switch mode := info.Mode(); {
	case mode&fs.ModeSymlink != 0:
		target, _ := h.root.Readlink(name)
		r.Version = version{modeLink, h.hash(strings.NewReader(target), int64(len(target)))}
	case mode.IsRegular():
		if mode&0o100 != 0 {
			r.Version.Mode = modeExecutable
		}
		if info.Size() <= min(maxHashed, h.budget) {
			if f, err := h.open(name); err == nil {
				r.Version.ID = h.hash(f, info.Size())
				f.Close()
			}
		}
	}
	hashed := r.Version.ID != ""
	if !hashed {
		r.Version.ID = fmt.Sprintf("stat-%x-%x-%x", current.Inode, current.Size, current.Modified)
	}
	if !hashed || current.before(now) {
		r.Stamp = current
	}
	return r
}

func (h *hasher) hash(r io.Reader, size int64) string {
	if h.buffer == nil {
		h.buffer = make([]byte, 32<<10)
	}
	h.budget -= size
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", size)
	if _, err := io.CopyBuffer(sum, io.LimitReader(r, size), h.buffer); err != nil {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// fingerprint leaves out what only repeats a commit, so staging is no change.
// The named files are recorded whatever git says of them, so they always count.
func (s *snapshot) fingerprint(named []string) string {
	sum := sha256.New()
	for _, dir := range slices.Sorted(maps.Keys(s.Repos)) {
		if r := s.Repos[dir]; r.Head != r.Pinned {
			fmt.Fprintf(sum, "%s\x00%s\x00", dir, cmp.Or(r.Tree, r.Head))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		if r := s.Files[name]; r.Version != r.Committed || slices.Contains(named, name) {
			fmt.Fprintf(sum, "%s\x00%s %s\x00", name, r.Version.Mode, r.Version.ID)
		}
	}
	fmt.Fprint(sum, s.Rest)
	return hex.EncodeToString(sum.Sum(nil))
}
