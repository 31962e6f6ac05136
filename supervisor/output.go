package supervisor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"goalrun/internal/console"
	"goalrun/internal/screen"
	"goalrun/internal/text"
)

// output is where the agent's bytes go: the person's terminal, and the --record file.
type output struct {
	console *console.Console
	path    string
	masker  text.Masker

	mu   sync.Mutex
	file *os.File
	cast *screen.Cast
	size [2]int
	held string // not yet recorded, since a secret may begin with it
}

// newOutput records to path, if it is not empty. A resumed run keeps its
// earlier recordings, and writes NAME.2.cast, NAME.3.cast and so on.
func newOutput(c *console.Console, path string, resumed bool, cols, rows int, masker text.Masker) (o *output, err error) {
	o = &output{console: c, masker: masker, size: [2]int{cols, rows}}
	if path == "" {
		return o, nil
	}
	mode := os.O_TRUNC
	if resumed {
		mode = os.O_EXCL
	}
	o.path, err = path, fs.ErrExist
	for n, ext := 2, filepath.Ext(path); errors.Is(err, fs.ErrExist); n++ {
		if o.file, err = os.OpenFile(o.path, os.O_WRONLY|os.O_CREATE|mode, 0o600); errors.Is(err, fs.ErrExist) {
			o.path = fmt.Sprintf("%s.%d%s", strings.TrimSuffix(path, ext), n, ext)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("--record cannot be written: %w", err)
	}
	o.cast = screen.NewCast(o.file, cols, rows, time.Now)
	return o, nil
}

func (o *output) Write(p []byte) (int, error) {
	if o.cast != nil {
		o.mu.Lock()
		var masked string
		if masked, o.held = o.masker.MaskPart(o.held + string(p)); masked != "" {
			o.cast.Output([]byte(masked))
		}
		o.mu.Unlock()
	}
	if o.console == nil {
		return len(p), nil
	}
	return o.console.Write(p)
}

func (o *output) resize(cols, rows int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if size := [2]int{cols, rows}; o.cast != nil && size != o.size {
		o.size = size
		o.cast.Resize(cols, rows)
	}
}

// close returns why the recording is not whole.
func (o *output) close() error {
	if o.cast == nil {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.held != "" {
		o.cast.Output([]byte(o.held))
	}
	return errors.Join(o.cast.Err(), o.file.Close())
}
