package dag

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Chunk is the text of one function, with the target and the module in force where it stands.
// The zero Chunk is ready for [Scanner.Next], which reuses its memory.
type Chunk struct {
	text      []byte // whole lines, each ending in a line feed alone
	lines     []line
	file      string
	firstLine int // 0 until the chunk has one
	nodeLines int
	target    Target
	module    string
	headed    bool // a module or function line came before, so the text is not a paste
	log       bool // the text has the headings of a debug log
}

// line is one line of a chunk.
type line struct {
	start, end uint32 // in the chunk's text, without the line feed
	content    int32  // how far into the line its content starts
	kind       lineKind
}

// Len returns the size of the chunk's text in bytes.
func (c *Chunk) Len() int { return len(c.text) }

func (c *Chunk) lineText(index int) []byte { return c.text[c.lines[index].start:c.lines[index].end] }

// Scanner cuts input into chunks without parsing their nodes. It holds a line, a buffer and the module.
type Scanner struct {
	conventions *Conventions

	name     string
	input    input
	reader   *bufio.Reader // of the input as UTF-8; nil until the first call
	stopped  bool
	reported bool // Next has returned something other than io.EOF

	// The line that has been read and not yet taken, if isPending, and its number.
	pending   []byte
	isPending bool
	line      int

	target   Target
	headed   bool
	module   strings.Builder
	inModule bool
	// likelyModuleBytes is the room that a module starts with: that of the last, or of all the input.
	likelyModuleBytes int

	// Of the chunk being cut.
	shared  int    // how much of its text is that of other chunks
	logged  string // the function that its log's headings name
	inCrash bool   // the latest line is part of a "Cannot select" tree
}

// NewScanner returns a scanner of r, which is called name in errors, for the target that ops describes.
func NewScanner(name string, r io.Reader, ops *OpSet) *Scanner {
	const largeModuleBytes = 4 << 20
	in := newInput(r)
	return &Scanner{
		name: name, conventions: &ops.Conventions, input: in, line: 1,
		likelyModuleBytes: min(in.size, largeModuleBytes),
	}
}

// Next fills c with the next function, and returns io.EOF when there is none. Any other error
// is followed by the functions after it, or by io.EOF if no more can be read.
func (s *Scanner) Next(c *Chunk) error {
	_, err := s.AppendNext(c.text[:0], c)
	return err
}

// AppendNext is [Scanner.Next] for chunks that share memory: it appends the function's text to
// text, and makes c refer to that.
func (s *Scanner) AppendNext(text []byte, c *Chunk) ([]byte, error) {
	if s.reader == nil {
		s.reader = s.input.decoded()
	}
	*c = Chunk{text: text, lines: c.lines[:0], file: s.name}
	s.shared, s.logged, s.inCrash = len(text), "", false
	err := s.cut(c)
	if errors.Is(err, io.EOF) && !s.reported {
		err = &Error{File: s.name, Msg: noNodesMessage}
	}
	s.reported = true
	text, c.text, c.module = c.text, c.text[s.shared:], s.module.String()
	return text, err
}

const noNodesMessage = "no DAG nodes found: expected lines such as 't2: i32 = add t0, t1'"

// cut collects lines from the first that belongs to a function up to the first that starts another.
func (s *Scanner) cut(c *Chunk) error {
	for ; !s.stopped; s.isPending, s.line = false, s.line+1 {
		if !s.isPending {
			s.skim(c)
			if err := s.readLine(); errors.Is(err, io.EOF) && c.firstLine > 0 {
				return nil
			} else if err != nil {
				return err
			}
		}
		kind, content := s.classifyPending()
		if s.startsAnother(c, kind) {
			return nil
		}
		if err := s.take(c, kind, content); err != nil {
			return err
		}
	}
	return io.EOF
}

func (s *Scanner) classifyPending() (kind lineKind, content int) {
	if kind, content = s.classify(s.pending); kind == carriedLine {
		return kind, content
	}
	if cleaned := cleanPaste(s.pending); len(cleaned) != len(s.pending) {
		s.pending = cleaned
		kind, content = s.classify(cleaned)
	}
	if s.inCrash && kind == proseLine { // a build log puts its own prefix on every line of the tree
		if at := embeddedNode(s.pending); at >= 0 {
			return nodeLine, at
		}
	}
	return kind, content
}

// startsAnother reports whether the pending line belongs to a function after c.
func (s *Scanner) startsAnother(c *Chunk, kind lineKind) bool {
	switch kind {
	case functionLine, moduleLine:
		return c.firstLine > 0
	case targetLine:
		return c.nodeLines > 0
	case crashLine:
		return c.nodeLines > 0 && !c.log
	case stageLine:
		return c.nodeLines > 0 && s.logged != string(parseStage(s.pending).function)
	}
	return false
}

// take gives the pending line to the chunk or the module.
func (s *Scanner) take(c *Chunk, kind lineKind, content int) error {
	if kind == carriedLine && s.inModule {
		return s.addToModule(carriedText(s.pending, content))
	}
	if opensFunction := s.note(c, kind, content); c.firstLine == 0 {
		if !opensFunction {
			return nil
		}
		c.firstLine, c.target, c.headed = s.line, s.target, s.headed
	}
	start := len(c.text) - s.shared
	if start+len(s.pending) >= MaxChunkBytes {
		return s.stop("the function is larger than the limit of %d bytes", MaxChunkBytes)
	}
	c.lines = reuse.Append(c.lines, line{uint32(start), uint32(start + len(s.pending)), int32(content), kind})
	c.addText(s.pending)
	c.text = append(c.text, '\n')
	return nil
}

// note keeps track of what the pending line says about those that follow, and reports whether a
// function may start with it.
func (s *Scanner) note(c *Chunk, kind lineKind, content int) (opensFunction bool) {
	s.inCrash = kind == crashLine || s.inCrash && kind == nodeLine
	if kind != blankLine {
		s.inModule = kind == moduleLine
	}
	switch kind {
	case blankLine:
		return false
	case carriedLine, proseLine:
		return s.headed
	case moduleLine:
		if s.module.Len() > 0 {
			s.likelyModuleBytes = s.module.Len()
		}
		s.module.Reset()
		s.headed = true
		return false
	case targetLine:
		s.target = s.parseTarget(&cursor{text: s.pending, pos: content})
		c.target = s.target
		return false
	case fenceLine: // what follows a closing fence is prose again
		s.headed = false
		return false
	case functionLine:
		s.headed = true
	case nodeLine, crashLine:
		c.nodeLines++
	case stageLine:
		s.logged, c.log = string(parseStage(s.pending).function), true
	case dumpLine:
		c.log = true
	}
	return true
}

// addText appends text, and leaves room for a line feed and the parser's window after it.
func (c *Chunk) addText(text []byte) {
	const leastBytes = 4 << 10
	if need := len(text) + 1 + len(window{}); cap(c.text)-len(c.text) < need {
		c.text = append(make([]byte, 0, 3*len(c.text)+need+leastBytes), c.text...)
	}
	c.text = append(c.text, text...)
}

// skim takes, in one go, the lines that plainly continue a module or a function. Most lines do.
func (s *Scanner) skim(c *Chunk) {
	for wanted := s.reader.Buffered(); ; wanted = s.reader.Buffered() + 1 {
		if _, err := s.reader.Peek(wanted); err != nil {
			return // readLine meets it again
		}
		buffered, _ := s.reader.Peek(s.reader.Buffered()) // so much cannot fail
		var taken int
		switch {
		case s.inModule && s.module.Len()+len(buffered) < MaxChunkBytes:
			taken = s.skimModule(buffered)
		case s.headed && c.firstLine > 0 && len(c.text)-s.shared+len(buffered) < MaxChunkBytes:
			taken = s.skimBody(c, buffered)
		}
		_, _ = s.reader.Discard(taken)
		if taken == 0 || bytes.IndexByte(buffered[taken:], '\n') >= 0 {
			return
		}
	}
}

func (s *Scanner) skimBody(c *Chunk, text []byte) (taken int) {
	offset, firstLine := len(c.text)-s.shared, len(c.lines)
	for len(text)-taken >= len(lineStart{}) {
		rest := text[taken:]
		length := bytes.IndexByte(rest, '\n') // first, as what is known by then must be saved across the call
		if length < 1 || rest[length-1] == '\r' {
			break
		}
		kind, content := nodeLine, int32(usualIndent)
		if start := (*lineStart)(rest); start.isUsualNode() {
			c.nodeLines++
		} else if kind, content = start.usualKind(); kind == proseLine {
			break
		}
		if len(c.lines) == cap(c.lines) {
			c.lines = reuse.WithRoom(c.lines, 1)
		}
		c.lines = append(c.lines, line{uint32(offset + taken), uint32(offset + taken + length), content, kind})
		taken += length + 1
	}
	s.line += len(c.lines) - firstLine
	c.addText(text[:taken])
	return taken
}

// skimModule overwrites the text that it takes: the lines close up over their bars, and are added as one.
func (s *Scanner) skimModule(text []byte) (taken int) {
	kept, lines := 0, 0
	for ; taken < len(text) && text[taken] == '|'; lines++ {
		rest := text[taken:]
		length := bytes.IndexByte(rest, '\n')
		if length < 1 || rest[length-1] == '\r' {
			break
		}
		kept += copy(text[kept:], carriedText(rest[:length+1], 0))
		taken += length + 1
	}
	s.line += lines
	s.growModule(kept)
	s.module.Write(text[:kept])
	return taken
}

func (s *Scanner) parseTarget(c *cursor) (target Target) {
	c.field()
	var features []string
	for !c.atEnd() {
		switch word := string(c.field()); {
		case hasAnyPrefix(word, "+", "-"):
			features = append(features, strings.Trim(word, ","))
		case target.Triple == "" && target.CPU == "" && s.conventions.IsTriple(word):
			target.Triple = word
		default:
			// A stray word stays in the name, for the target to refuse.
			target.CPU = strings.TrimSpace(target.CPU + " " + word)
		}
	}
	target.Features = strings.Join(features, ",")
	return target
}

func (s *Scanner) addToModule(line []byte) error {
	need := len(line) + 1
	if s.module.Len()+need > MaxChunkBytes {
		return s.stop("the module is larger than the limit of %d bytes", MaxChunkBytes)
	}
	s.growModule(need)
	s.module.Write(line)
	s.module.WriteByte('\n')
	return nil
}

// growModule makes room for some more bytes. Memory costs time when it is first touched, not when it is
// reserved, so a few large steps are cheaper than doubling.
func (s *Scanner) growModule(need int) {
	capacity := s.module.Cap()
	if capacity-s.module.Len() >= need {
		return
	}
	const ample, large = 4 << 20, 8 << 20
	wanted := max(s.likelyModuleBytes, min(32*capacity, ample))
	if capacity > large { // doubling would hold nearly three times the module at its peak
		wanted = s.input.size
	}
	s.module.Grow(max(need, wanted-2*capacity)) // Grow adds twice the capacity
}

// readLine makes the next line the pending one.
func (s *Scanner) readLine() error {
	s.pending = s.pending[:0]
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		var part []byte
		part, err = s.reader.ReadSlice('\n')
		switch s.pending = append(s.pending, part...); {
		case bytes.IndexByte(part, 0) >= 0:
			return s.stop("the input has NUL bytes: it is binary, or UTF-16 without a byte order mark; " +
				"expected a DAG as UTF-8 text")
		case len(s.pending) > MaxLineBytes:
			return s.stop("the line is longer than the limit of %d bytes", MaxLineBytes)
		}
	}
	switch atEnd := errors.Is(err, io.EOF); {
	case err != nil && !atEnd:
		return s.stop("cannot read: %v", err)
	case atEnd && len(s.pending) == 0:
		return io.EOF
	}
	s.pending, s.isPending = bytes.TrimRight(s.pending, "\r\n"), true
	if s.line == 1 && err != nil && bytes.IndexByte(s.pending, '\r') >= 0 {
		return s.stop("the lines end in CR alone; convert them to LF or CRLF")
	}
	return nil
}

// stop reports a problem that ends the input.
func (s *Scanner) stop(format string, args ...any) error {
	s.stopped = true
	return &Error{s.name, s.line, 1, fmt.Sprintf(format, args...)}
}
