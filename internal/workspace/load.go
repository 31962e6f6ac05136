package workspace

import (
	"cmp"
	"context"
	"slices"

	"goalrun/internal/text"
)

// The caps on the files whose text one comparison reads.
const (
	maxRead    = 300
	readBudget = 4 << 20 // bytes from each of the disk, the baseline and a repository
)

// generated matches files whose diff tells a reader least.
var generated = text.NewPattern(`(\.lock|-lock\.(json|yaml)|(^|/)go\.sum|\.min\.(js|css)|\.map|\.log)$`)

// load reads both sides of the changes that matter most, within the caps. It
// takes the earlier side from cached if it can, and returns the next cache.
func (c *comparison) load(ctx context.Context, named []*change, store string, cached map[string]content) map[string]content {
	queue := slices.Clone(c.changed)
	ranks := map[*change]int{}
	for _, f := range queue {
		ranks[f] = f.rank()
	}
	for _, f := range named {
		ranks[f] = -1
	}
	slices.SortStableFunc(queue, func(a, b *change) int { return cmp.Compare(ranks[a], ranks[b]) })

	starts, committed := map[string]content{}, map[string][]string{}
	var recorded []string
	budget := readBudget
	for _, f := range queue[:min(len(queue), maxRead)] {
		if budget <= 0 || ctx.Err() != nil {
			break
		}
		f.loaded = true
		switch {
		case f.before.Mode == modeRepository:
			f.new.withheld = "a whole repository"
		case f.after != version{} || looksSecret(f.name):
			f.new = c.read(f.name)
			budget -= len(f.new.text)
		}
		_, isRecorded := c.base.State.Files[f.name]
		switch start, ok := cached[f.before.ID]; {
		case f.before == version{} || f.new == secret || f.before.Mode == modeRepository:
		case ok:
			starts[f.before.ID] = start
		case isRecorded:
			recorded = append(recorded, f.before.ID)
		default:
			dir := c.repositoryOf(f.name)
			committed[dir] = append(committed[dir], f.before.ID)
		}
	}
	loadTexts(store, recorded, starts)
	for dir, ids := range committed {
		c.blobs(ctx, dir, ids, starts)
	}
	for _, f := range queue {
		switch start, ok := starts[f.before.ID]; {
		case !f.loaded || f.before == version{}:
		case f.new == secret:
			f.old = secret
		case ok:
			f.old = start
		default:
			f.old = notRecorded
		}
	}
	c.ranked = queue
	return starts
}

// rank puts first what could weaken a check, and edits before whole files.
func (f *change) rank() int {
	switch {
	case f.check != "":
		return 0
	case isTest(f.name) && f.edited():
		return 1
	case generated().MatchString(f.name):
		return 4
	case f.edited():
		return 2
	}
	return 3
}
