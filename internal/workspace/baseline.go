package workspace

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// baselineFile holds stateEntry, and the text of files under their IDs.
	// Being one file, it is replaced whole or not at all.
	baselineFile = "baseline.zip"
	stateEntry   = "state.v1.gob"
	// storeBudget is the most bytes read for the text that is kept.
	storeBudget = 32 << 20
)

// A baseline is the project as it stood when the goal began.
type baseline struct {
	Begun time.Time
	Named []string // the files that the objective named then
	State snapshot
}

func takeBaseline(ctx context.Context, p *project, objective string) (*baseline, error) {
	b := &baseline{Begun: time.Now(), Named: p.namedIn(objective, nil)}
	state, err := scan(ctx, p, b, nil)
	if err != nil {
		return nil, err
	}
	b.State = *state
	return b, nil
}

// predates reports whether a file (nil if gone) is surely as it was at the start.
func (b *baseline) predates(info fs.FileInfo) bool {
	return info != nil && stampOf(info).before(b.Begun)
}

func (b *baseline) save(ctx context.Context, p *project, store string) error {
	if err := os.MkdirAll(store, 0o700); err != nil {
		return err
	}
	name := filepath.Join(store, baselineFile)
	f, err := os.OpenFile(name+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	archive := zip.NewWriter(f)
	if err := cmp.Or(b.write(ctx, p, archive), archive.Close(), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), name)
}

// write keeps the text that git cannot give back later: of named files first,
// then of those nearest the top.
func (b *baseline) write(ctx context.Context, p *project, archive *zip.Writer) error {
	w, err := archive.CreateHeader(&zip.FileHeader{Name: stateEntry})
	if err != nil {
		return err
	}
	if err := gob.NewEncoder(w).Encode(b); err != nil {
		return err
	}
	names := slices.SortedFunc(maps.Keys(b.State.Files), func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	budget, kept := int64(storeBudget), map[string]bool{"": true}
	for _, name := range slices.Concat(b.Named, names) {
		if err := ctx.Err(); err != nil {
			return err
		}
		id := b.State.Files[name].Version.ID
		info := p.stat(name)
		if kept[id] || info == nil || looksSecret(name) {
			continue
		}
		if info.Size() <= maxText {
			if info.Size() > budget {
				continue
			}
			budget -= info.Size()
		}
		c := p.read(name)
		w, err := archive.CreateHeader(&zip.FileHeader{Name: id, Comment: c.withheld})
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, c.text); err != nil {
			return err
		}
		kept[id] = true
	}
	return nil
}

func loadBaseline(store string) (*baseline, error) {
	archive, err := zip.OpenReader(filepath.Join(store, baselineFile))
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	if len(archive.File) == 0 || archive.File[0].Name != stateEntry {
		return nil, errors.New("it has an unknown format")
	}
	state, err := unpack(archive.File[0])
	if err != nil {
		return nil, err
	}
	var b baseline
	if err := gob.NewDecoder(strings.NewReader(state)).Decode(&b); err != nil {
		return nil, err
	}
	return &b, nil
}

// loadTexts puts the content that the baseline kept of these IDs into found.
func loadTexts(store string, ids []string, found map[string]content) {
	if len(ids) == 0 {
		return
	}
	archive, err := zip.OpenReader(filepath.Join(store, baselineFile))
	if err != nil {
		return
	}
	defer archive.Close()
	budget := readBudget
	for _, f := range archive.File {
		if budget <= 0 || !slices.Contains(ids, f.Name) {
			continue
		}
		if s, err := unpack(f); err == nil {
			found[f.Name] = content{text: s, withheld: f.Comment}
			budget -= len(s)
		}
	}
}

// unpack reads an entry to its end, which is where its checksum is tested.
func unpack(f *zip.File) (string, error) {
	r, err := f.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	return string(data), err
}
