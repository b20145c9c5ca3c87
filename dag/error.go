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

// Errorf returns an error placed at a node, or for a leaf at the line that first wrote it.
// A node that was not read from text has the function's position.
func (f *Function) Errorf(id NodeID, format string, args ...any) *Error {
	if uint(id) >= uint(len(f.Origins)) {
		return f.errorAtLine(0, format, args...)
	}
	origin := f.Origins[id]
	return &Error{f.File, int(origin.Line), int(origin.Column), fmt.Sprintf(format, args...)}
}

// errorAtLine names the function when there is no line to point at.
func (f *Function) errorAtLine(line int32, format string, args ...any) *Error {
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
