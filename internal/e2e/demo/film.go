package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"goalrun/internal/e2e/sandbox"
	"goalrun/internal/text"
)

const (
	cols, rows = 100, 32
	frameGap   = 200 * time.Millisecond
	filmLimit  = 2 * time.Minute
)

// A frame is the screen with its colours, as tmux prints it, and when it was first seen.
type frame struct {
	at     time.Duration
	screen string
}

// draw records the run, and writes the recording to path as a moving picture.
func draw(box *sandbox.Box, path string) error {
	frames, err := film(box)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(svg(frames)), 0o644)
}

// film runs the demo in tmux, which unlike goalrun's own screen model keeps colours.
func film(box *sandbox.Box) (frames []frame, err error) {
	var line []string
	for _, word := range command {
		line = append(line, text.Quote(word))
	}
	// The agent is not told of tmux, which is only the camera.
	err = errors.Join(box.PiSettings(`"quietStartup": true, "theme": "dark"`), box.Write(box.Dir+"/scene", fmt.Sprintf(`unset TMUX; export TERM=xterm-256color COLORTERM=truecolor
		echo %s; sleep 2; %s; code=$?; printf '$ echo $?\n%%s' $code; echo $code > ../code; exec cat`, text.Quote(typed), strings.Join(line, " "))))
	if err != nil {
		return nil, err
	}
	const tmux = "tmux -u -S ../tmux "
	if _, err := box.Sh(fmt.Sprintf(tmux+"-f /dev/null new-session -d -x %d -y %d sh ../scene", cols, rows)); err != nil {
		return nil, err
	}
	for begun := time.Now(); time.Since(begun) < filmLimit; {
		code, _ := os.ReadFile(box.Dir + "/code")
		time.Sleep(frameGap)
		screen, err := box.Sh(tmux + "capture-pane -p -e -N")
		if err != nil {
			return nil, err
		}
		if len(frames) == 0 || screen != frames[len(frames)-1].screen {
			frames = append(frames, frame{time.Since(begun), screen})
		}
		if string(code) == "0\n" {
			return frames, nil
		} else if len(code) > 0 {
			return nil, fmt.Errorf("goalrun did not finish the goal:\n%s", text.Clean(screen))
		}
	}
	return nil, errors.New("the run did not end within two minutes")
}
