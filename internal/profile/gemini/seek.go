package gemini

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/profile/kit"
	"goalrun/internal/text"
)

// opening is how much of a message is enough to know it by.
const opening = 200

// seek changes to the project's session that has just been sent a message.
// No flag could name it: /clear and /resume change it, and Gemini CLI starts
// itself again with its old flags. Another Gemini CLI may be at work in the
// same project, so a message of goalrun's has to be there in its own words.
func (r *record) seek(v agent.View, ours bool) {
	since, want := r.floor, ""
	if v.Entered.After(since) {
		since = v.Entered.Truncate(time.Millisecond)
	}
	if ours {
		want, _, _ = strings.Cut(text.Head(text.Line(v.Message), opening), "@") // it rewrites the names of files
	}
	for _, path := range sessions() {
		// A file's time comes from a coarser clock.
		if info, err := os.Stat(path); err != nil || path == r.Path() || info.ModTime().Before(since.Add(-time.Second)) {
			continue
		}
		var (
			file  kit.Record
			found bool
		)
		file.Follow(path, false)
		file.Drain(func(data []byte) bool {
			var l line
			if json.Unmarshal(data, &l) == nil && !l.Timestamp.Before(since) && l.spoken() != "" {
				found = found || strings.Contains(text.Line(l.spoken()), strings.TrimSpace(want))
			}
			return false
		})
		if found {
			r.floor = since
			r.Follow(path, false)
			return
		}
	}
}

// sessions lists the session files of the project in the current folder.
func sessions() (paths []string) {
	home := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), os.Getenv("HOME")), ".gemini")
	var index struct{ Projects map[string]string }
	data, _ := os.ReadFile(filepath.Join(home, "projects.json"))
	here, err := syscall.Getwd() // with no symbolic links, as Node has it
	if json.Unmarshal(data, &index) != nil || err != nil {
		return nil
	}
	dir := filepath.Join(home, "tmp", index.Projects[here], "chats")
	files, _ := os.ReadDir(dir) // there may be none yet
	for _, f := range files {
		if filepath.Ext(f.Name()) == ".jsonl" {
			paths = append(paths, filepath.Join(dir, f.Name()))
		}
	}
	return paths
}
