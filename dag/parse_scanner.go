package dag

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Chunk is the text of one function, with the target and the module in force where it stands.
// The zero Chunk is ready for [Scanner.Next], which reuses its memory.
type Chunk struct {
	text      []byte
	file      string
	line      int // of the first byte of text
	nodeLines int
	target    Target
	module    string
	headed    bool // a module or function line came before, so the text is not a paste
	log       bool // the text has the headings of a debug log
}

// Len returns the size of the chunk's text in bytes.
func (c *Chunk) Len() int { return len(c.text) }

// Scanner cuts input into chunks without parsing their nodes. It holds one buffer and the module.
type Scanner struct {
	name   string
	reader io.Reader
	// buf[mark:pos] belongs to the chunk being cut, and buf[pos:] has not been looked at.
	buf       []byte
	mark, pos int
	shared    int   // how much of the text of the chunk being cut is that of others
	line      int   // the number of the line at pos
	end       error // why reader has no more to give
	reported  bool  // Next has returned something other than io.EOF

	target   Target
	headed   bool
	module   strings.Builder
	inModule bool
}

// NewScanner returns a scanner of r, which is called name in errors.
func NewScanner(name string, r io.Reader) *Scanner {
	return &Scanner{name: name, reader: r, line: 1}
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
	*c, s.shared = Chunk{text: text, file: s.name}, len(text)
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
	var logged string // the function that the log's headings name
	for {
		if s.inModule {
			s.skimModule()
		} else if s.headed && c.line > 0 {
			s.skimBody(c)
		}
		line, next, err := s.peekLine(c)
		if errors.Is(err, io.EOF) && c.line > 0 {
			return s.flush(c)
		} else if err != nil {
			return err
		}
		kind, start := classify(line)
		ends, belongs := false, true
		switch kind {
		case nodeLine, directiveLine:
		case blankLine:
			belongs = false
		case carriedLine:
			if belongs = s.headed && !s.inModule; s.inModule {
				err = s.addToModule(carriedText(line, start))
			}
		case functionLine:
			ends, s.headed = c.line > 0, true
		case moduleLine:
			if ends, belongs = c.line > 0, false; !ends {
				s.module.Reset()
				s.headed = true
			}
		case targetLine:
			if ends, belongs = c.nodeLines > 0, false; !ends {
				s.target = parseTarget(&cursor{text: line, pos: start})
				c.target = s.target
			}
		case crashLine:
			ends = c.nodeLines > 0 && !c.log
		case stageLine:
			function := parseStage(line).function
			if ends = c.nodeLines > 0 && logged != string(function); !ends {
				logged, c.log = string(function), true
			}
		case dumpLine:
			c.log = true
		case fenceLine:
			// What follows a closing fence is prose again.
			belongs, s.headed = false, false
		case proseLine:
			belongs = s.headed
		}
		if err != nil {
			return err
		} else if ends {
			return s.flush(c)
		}
		if kind == nodeLine || kind == crashLine {
			c.nodeLines++
		}
		if kind != blankLine && kind != carriedLine {
			s.inModule = kind == moduleLine
		}
		if c.line == 0 {
			if s.mark = next; belongs {
				s.mark, c.line, c.target, c.headed = s.pos, s.line, s.target, s.headed
			}
		}
		s.pos = next
		s.line++
	}
}

// skimBody passes over the buffered lines that plainly continue a function. Most lines do.
func (s *Scanner) skimBody(c *Chunk) {
	rest := s.buf[s.pos:]
	for len(rest) > 4 && rest[0] == ' ' && rest[1] == ' ' {
		isNode := rest[2] == 't' && isDigit(rest[3])
		end := bytes.IndexByte(rest, '\n')
		if end < 0 || !isNode && rest[2] != '|' && rest[2] != '%' && rest[2] != 'r' && rest[2] != 'l' {
			break
		}
		if rest = rest[end+1:]; isNode {
			c.nodeLines++
		}
		s.line++
	}
	s.pos = len(s.buf) - len(rest)
}

// skimModule copies the buffered lines that plainly continue the module, while it has room.
func (s *Scanner) skimModule() {
	rest := s.buf[s.pos:]
	for len(rest) > 2 && rest[0] == '|' && rest[1] == ' ' {
		end := bytes.IndexByte(rest, '\n')
		if end < 0 || rest[end-1] == '\r' || end > s.module.Cap()-s.module.Len() {
			break
		}
		s.module.Write(rest[2 : end+1])
		rest = rest[end+1:]
		s.line++
	}
	s.pos = len(s.buf) - len(rest)
	s.mark = s.pos
}

func parseTarget(c *cursor) (target Target) {
	c.field()
	var features []string
	for !c.atEnd() {
		switch word := string(c.field()); {
		case hasAnyPrefix(word, "+", "-"):
			features = append(features, strings.Trim(word, ","))
		case target.Triple == "" && target.CPU == "" && isTriple(word):
			target.Triple = word
		default:
			// A stray word stays in the name, for the target to refuse.
			target.CPU = strings.TrimSpace(target.CPU + " " + word)
		}
	}
	target.Features = strings.Join(features, ",")
	return target
}

// isTriple tells a triple from a processor, whose name may have hyphens too.
func isTriple(word string) bool {
	return word == "amdgcn" || strings.Contains(word, "-") && !hasAnyPrefix(word, "gfx", "generic")
}

func (s *Scanner) addToModule(line []byte) error {
	if need := len(line) + 1; s.module.Cap()-s.module.Len() < need {
		if s.module.Len()+need > MaxChunkBytes {
			return s.stop("the module is larger than the limit of %d bytes", MaxChunkBytes)
		}
		// Grow adds twice the capacity to what it is asked for.
		s.module.Grow(max(need, max(roomToGrow(s.module.Cap()), s.roomForLargeModule()-s.module.Cap())-s.module.Cap()))
	}
	s.module.Write(line)
	s.module.WriteByte('\n')
	return nil
}

// roomForLargeModule returns the most that the module can grow to, if it is already large and its
// file has a size, and otherwise 0. Doubling would hold nearly three times the module at its peak.
func (s *Scanner) roomForLargeModule() int {
	const large = 8 << 20
	if file, ok := s.reader.(fs.File); ok && s.module.Len() > large {
		if info, err := file.Stat(); err == nil {
			return int(min(info.Size(), MaxChunkBytes))
		}
	}
	return 0
}

// roomToGrow returns how much to add to a full buffer. Memory costs time when it is first touched,
// not when it is reserved, so a few large steps are cheaper than doubling.
func roomToGrow(capacity int) int {
	const least, most = 8 << 10, 8 << 20
	return max(least, capacity, min(31*capacity, most))
}

// flush moves the lines that have been looked at into the chunk.
func (s *Scanner) flush(c *Chunk) error {
	lines := s.buf[s.mark:s.pos]
	s.mark = s.pos
	if len(c.text)-s.shared+len(lines) > MaxChunkBytes {
		return s.stop("the function is larger than the limit of %d bytes", MaxChunkBytes)
	}
	if cap(c.text)-len(c.text) < len(lines) {
		c.text = append(make([]byte, 0, len(c.text)+len(lines)+roomToGrow(cap(c.text))), c.text...)
	}
	c.text = append(c.text, lines...)
	return nil
}

// peekLine returns the line at pos and where the one after it starts.
func (s *Scanner) peekLine(c *Chunk) (line []byte, next int, err error) {
	for searched := 0; ; {
		rest := s.buf[s.pos:]
		if i := bytes.IndexByte(rest[searched:], '\n'); i >= 0 {
			return trimReturns(rest[:searched+i]), s.pos + searched + i + 1, nil
		}
		switch searched = len(rest); {
		case searched > MaxLineBytes:
			return nil, 0, s.stop("the line is longer than the limit of %d bytes", MaxLineBytes)
		case s.end == nil:
			if err := s.refill(c); err != nil {
				return nil, 0, err
			}
		case !errors.Is(s.end, io.EOF):
			return nil, 0, s.stop("cannot read: %v", s.end)
		case searched > 0:
			return trimReturns(rest), len(s.buf), nil
		default:
			return nil, 0, io.EOF
		}
	}
}

func (s *Scanner) refill(c *Chunk) error {
	bufferBytes := 64 << 10
	if sized, ok := s.reader.(interface{ Len() int }); ok {
		bufferBytes = min(bufferBytes, sized.Len()+2) // text in memory is often a few lines
	}
	if err := s.flush(c); err != nil {
		return err
	}
	first := s.buf == nil
	if s.pos > 0 {
		s.buf, s.mark, s.pos = s.buf[:copy(s.buf, s.buf[s.pos:])], 0, 0
	}
	if len(s.buf) == cap(s.buf) {
		s.buf = slices.Grow(s.buf, max(bufferBytes, len(s.buf)))
	}
	least := 1
	if first {
		least = 2 // a UTF-16 byte order mark
	}
	n, err := io.ReadAtLeast(s.reader, s.buf[len(s.buf):cap(s.buf)], least)
	if s.buf, s.end = s.buf[:len(s.buf)+n], err; first && n == 1 && errors.Is(err, io.ErrUnexpectedEOF) {
		s.end = io.EOF
	}
	switch {
	case first && (bytes.HasPrefix(s.buf, []byte("\xff\xfe")) || bytes.HasPrefix(s.buf, []byte("\xfe\xff"))):
		whole := io.MultiReader(bytes.NewReader(bytes.Clone(s.buf)), s.reader)
		s.reader, s.buf = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(whole), s.buf[:0]
	case first && bytes.IndexByte(s.buf, 0) >= 0:
		return s.stop("the input has NUL bytes: it is binary, or UTF-16 without a byte order mark; expected a DAG as UTF-8 text")
	case first && bytes.IndexByte(s.buf, '\n') < 0 && bytes.IndexByte(trimReturns(s.buf), '\r') >= 0:
		return s.stop("the lines end in CR alone; convert them to LF or CRLF")
	}
	return nil
}

// stop reports a problem that ends the input.
func (s *Scanner) stop(format string, args ...any) error {
	s.buf, s.mark, s.pos, s.end = s.buf[:0], 0, 0, io.EOF
	return &Error{s.name, s.line, 1, fmt.Sprintf(format, args...)}
}
