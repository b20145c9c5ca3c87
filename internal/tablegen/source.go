package tablegen

import (
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// Pos is a place in a file. Line and Col count from 1, and Col counts bytes.
type Pos struct {
	File      string
	Line, Col int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col) }

// location is a compact Pos: an offset into all sources laid end to end.
type location uint32

// source is one reading of a file.
type source struct {
	name  string
	text  string
	start location

	indexLines sync.Once
	lineStarts []int
}

// sourceSet holds the sources in order of their start.
type sourceSet []*source

// end returns the first unused location. Each source takes one more than its
// length, so that its end of file has a location too.
func (set sourceSet) end() location {
	if len(set) == 0 {
		return 0
	}
	last := set[len(set)-1]
	return last.start + location(len(last.text)) + 1
}

// locate returns the position of at and the text from the start of its line on.
func (set sourceSet) locate(at location) (Pos, string) {
	src := set[sort.Search(len(set), func(i int) bool { return set[i].start > at })-1]
	src.indexLines.Do(func() {
		start := 0
		for line := range strings.SplitSeq(src.text, "\n") {
			src.lineStarts = append(src.lineStarts, start)
			start += len(line) + 1
		}
	})
	offset := int(at - src.start)
	line := sort.SearchInts(src.lineStarts, offset+1)
	start := src.lineStarts[line-1]
	return Pos{File: src.name, Line: line, Col: offset - start + 1}, src.text[start:]
}

func (set sourceSet) pos(at location) Pos {
	pos, _ := set.locate(at)
	return pos
}

func (set sourceSet) newError(at location, msg string) *Error {
	pos, rest := set.locate(at)
	line, _, _ := strings.Cut(rest, "\n")
	return &Error{Pos: pos, Msg: msg, SourceLine: strings.TrimSuffix(line, "\r")}
}

// Error is a problem at a place in the source.
type Error struct {
	Pos Pos
	Msg string
	// SourceLine is the text of the line that Pos is on.
	SourceLine string
	// Notes lists the instantiations that led here, innermost first.
	Notes []Note
}

// Note is one step of the instantiation chain behind an [Error].
type Note struct {
	Pos Pos
	Msg string
}

// Error returns the message, the source line with a caret under the place,
// and a line for each note.
func (e *Error) Error() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: error: %s", e.Pos, e.Msg)
	if e.SourceLine != "" {
		out.WriteString("\n" + excerpt(e.SourceLine, e.Pos.Col-1))
	}
	for _, note := range e.Notes {
		fmt.Fprintf(&out, "\n%s: note: %s", note.Pos, note.Msg)
	}
	return out.String()
}

// quotedWidth is how much of a long line or value a message shows.
const quotedWidth = 160

// excerpt returns the part of line around offset, and a caret line under it.
func excerpt(line string, offset int) string {
	offset = max(0, min(offset, len(line)))
	before := line[:offset]
	if len(before) > quotedWidth {
		before = "..." + strings.ToValidUTF8(before[len(before)-quotedWidth:], "")
	}
	padding := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	shown := strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' {
			return utf8.RuneError
		}
		return r
	}, before+abbreviate(line[offset:]))
	return shown + "\n" + padding + "^"
}

func abbreviate(text string) string {
	if len(text) <= quotedWidth {
		return text
	}
	return strings.ToValidUTF8(text[:quotedWidth], "") + "..."
}
