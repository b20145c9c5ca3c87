package dag

import (
	"fmt"
	"strings"
)

// Error is a problem with a function, and the place in the text that it concerns.
type Error struct {
	File         string
	Line, Column int // counted from 1; 0 if unknown
	Msg          string
}

// Error returns "file:line:col: error: msg", without the parts of the position that are unknown.
func (e *Error) Error() string { return e.format("error") }

// Warning is like Error for an entry of Function.Warnings: "file:line:col: warning: msg".
func (e *Error) Warning() string { return e.format("warning") }

func (e *Error) format(severity string) string {
	position := e.File
	if e.Line > 0 {
		position += fmt.Sprintf(":%d:%d", e.Line, max(e.Column, 1))
	}
	if position != "" {
		position = strings.TrimPrefix(position, ":") + ": "
	}
	return position + severity + ": " + e.Msg
}

// orNil keeps a nil *Error from becoming an error that is not nil.
func (e *Error) orNil() error {
	if e == nil {
		return nil
	}
	return e
}

// Errorf returns an error placed at a node, or for a leaf at the line that first wrote it.
// A node that was not read from text has the function's position.
func (f *Function) Errorf(id NodeID, format string, args ...any) *Error {
	if !inRange(id, f.Origins) {
		return f.ErrorAt(0, format, args...)
	}
	origin := f.Origins[id]
	return &Error{f.File, int(origin.Line), int(origin.Column), fmt.Sprintf(format, args...)}
}

// ErrorAt returns an error placed at a line of the function's text. With the line 0, it has the
// function's position, and names the function.
func (f *Function) ErrorAt(line int32, format string, args ...any) *Error {
	e := &Error{File: f.File, Line: int(line), Msg: fmt.Sprintf(format, args...)}
	if line == 0 {
		e.Line = f.Line
		if f.Name != "" {
			e.Msg = "in @" + f.Name + ": " + e.Msg
		}
	}
	if e.Line > 0 {
		e.Column = 1
	}
	return e
}

// CheckExact returns the first of the function's Warnings as an error. A guess will do for code
// that is to be read, but whatever makes code that is to be run must call this first.
func (f *Function) CheckExact() error {
	if len(f.Warnings) == 0 {
		return nil
	}
	guess := *f.Warnings[0]
	guess.Msg += " (code that is to be run cannot rest on a guess)"
	return &guess
}
