package driver

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// progress counts functions on the last line of a terminal, once a run has taken a while.
type progress struct {
	terminal  io.Writer // nil if the output is not one
	functions int
	next      time.Time
	showing   bool
}

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func newProgress(w io.Writer) *progress {
	if isTerminal(w) {
		return &progress{terminal: w, next: time.Now().Add(progressDelay)}
	}
	return &progress{}
}

func (p *progress) add(functions int) {
	p.functions += functions
	if p.terminal != nil && time.Now().After(p.next) {
		// The cursor goes back to the start, so that other output overwrites the count.
		_, _ = fmt.Fprintf(p.terminal, "%s%d functions\r", eraseLine, p.functions)
		p.next, p.showing = time.Now().Add(progressInterval), true
	}
}

func (p *progress) clear() {
	if p.showing {
		_, _ = io.WriteString(p.terminal, eraseLine)
		p.showing = false
	}
}
