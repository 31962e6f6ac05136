package console

import "golang.org/x/term"

// update changes the console's state and wakes the painter.
func (c *Console) update(change func()) {
	c.mu.Lock()
	change()
	c.mu.Unlock()
	c.wake()
}

func (c *Console) wake() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *Console) measure() (cols, rows int) {
	cols, rows, err := term.GetSize(c.outFd)
	if err != nil || cols <= 0 || rows <= 0 {
		return defaultCols, defaultRows
	}
	return cols, rows
}

// paintLoop keeps the panel and the agent's size up to date. A burst of
// changes counts as one. The agent hears of a size after room has been made,
// so that its redraw is not scrolled or erased.
func (c *Console) paintLoop() {
	for {
		resized := false
		select {
		case <-c.done:
			return
		case <-c.changed:
		case <-c.winch:
			resized = true
		}
		c.writing.Lock()
		size := c.paint(resized)
		c.writing.Unlock()

		c.mu.Lock()
		resize := c.resize
		tell := resize != nil && size != c.told
		if tell {
			c.told = size
		}
		c.mu.Unlock()
		if tell && !c.isDone() {
			resize(size[0], size[1])
		}
	}
}

// paint draws the panel as it should be now, and returns the agent's size. The
// caller holds the writing lock.
func (c *Console) paint(resized bool) [2]int {
	cols, rows := c.measure()
	c.mu.Lock()
	c.cols, c.rows = cols, rows
	f := frame{rows: c.compose(), paste: c.router.line != nil || c.router.asking}
	c.mu.Unlock()
	if !c.away {
		if resized || cols != c.stream.cols || rows != c.stream.rows {
			c.stream.resize(cols, rows)
		}
		_ = c.write(c.stream.show(f)) // an error closes Gone
	}
	return [2]int{cols, rows - len(f.rows)}
}
