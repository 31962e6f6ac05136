package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
)

// A pane is a shell in a tmux server of the rig's own.
type pane struct {
	*rig
	server string
}

// shellPrompt is the prompt of the shells that the rig starts.
const shellPrompt = "sh$"

// servers numbers the tmux servers.
var servers atomic.Int64

// tmux starts a shell in tmux and waits for its prompt.
func (r *rig) tmux(cols, rows int) *pane {
	r.t.Helper()
	r.Env["TMUX_TMPDIR"] = r.Dir
	p := &pane{rig: r, server: fmt.Sprint("test-", servers.Add(1))}
	config := r.Dir + "/tmux.conf"
	r.write(config, "set -g status off\nset -s escape-time 0\nset -g default-terminal xterm-256color\n")
	p.do("-f", config, "new-session", "-d", "-x", fmt.Sprint(cols), "-y", fmt.Sprint(rows), "env", "PS1="+shellPrompt+" ", "sh", "-i")
	r.t.Cleanup(func() {
		if r.t.Failed() {
			r.t.Logf("tmux shows:\n%s", p.text())
		}
		p.do("kill-server")
	})
	p.sees(shellPrompt)
	return p
}

// do runs a tmux command, such as send-keys, and returns its output.
func (p *pane) do(args ...string) string {
	p.t.Helper()
	return p.sh(quote(append([]string{"tmux", "-u", "-L", p.server}, args...)))
}

// enter types a line and Enter.
func (p *pane) enter(line string) {
	p.t.Helper()
	p.do("send-keys", "-l", "--", line)
	p.do("send-keys", "Enter")
}

func (p *pane) resize(cols, rows int) {
	p.t.Helper()
	p.do("resize-window", "-x", fmt.Sprint(cols), "-y", fmt.Sprint(rows))
}

// text is the screen, one row a line.
func (p *pane) text() string { return p.do("capture-pane", "-p") }

// format expands a tmux format, such as #{alternate_on}.
func (p *pane) format(format string) string {
	return strings.TrimSpace(p.do("display-message", "-p", format))
}

func (p *pane) sees(text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("%q in tmux", text), func() bool { return strings.Contains(p.text(), text) })
}

// quote writes a command for a shell.
func quote(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}
