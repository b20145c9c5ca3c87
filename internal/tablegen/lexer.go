package tablegen

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// tokenKind is the character itself for punctuation, and otherwise one of these.
type tokenKind uint8

const (
	tokEOF tokenKind = iota + utf8.RuneSelf
	tokIdent
	tokInt
	tokBinary
	tokString
	tokCode
	tokDagName
	tokBang
	tokEllipsis

	tokAssert
	tokBit
	tokBits
	tokClass
	tokCodeType
	tokDag
	tokDef
	tokDefm
	tokDefset
	tokDeftype
	tokDefvar
	tokDump
	tokElse
	tokFalse
	tokField
	tokForeach
	tokIf
	tokIn
	tokInclude
	tokIntType
	tokLet
	tokList
	tokMulticlass
	tokStringType
	tokThen
	tokTrue
)

// keywords holds the reserved words in the order of their kinds, from tokAssert.
var keywords = strings.Fields(`assert bit bits class code dag def defm defset deftype defvar dump else
	false field foreach if in include int let list multiclass string then true`)

const punctuation = "-+[]{}()<>:;,.=?#"

type token struct {
	kind   tokenKind
	at     location
	source string  // as written
	text   string  // the contents of a string, code or dag name
	number int64   // of tokInt and tokBinary
	sym    *symbol // of tokIdent
}

func (t token) String() string {
	if t.kind == tokEOF {
		return "the end of the file"
	}
	firstLine, _, _ := strings.Cut(t.source, "\n")
	return "'" + abbreviate(firstLine) + "'"
}

// cursor is a place in a file being read.
type cursor struct {
	*source
	offset     int
	conditions []condition // the #ifdefs open in this file
}

// lexer yields the tokens of a file and of those that it includes.
type lexer struct {
	*evaluator
	cursor
	includers    []cursor
	includeCount int
	findInclude  func(path, from string) (File, error)
	macros       map[string]bool
}

func newLexer(ev *evaluator, cfg Config) *lexer {
	for i, word := range keywords {
		ev.intern(word).keyword = tokAssert + tokenKind(i)
	}
	l := &lexer{evaluator: ev, findInclude: cfg.Include, macros: map[string]bool{}}
	for _, name := range cfg.Defines {
		l.macros[name] = true
	}
	return l
}

// open starts reading file.
func (l *lexer) open(file File) {
	src := &source{name: file.Name, start: l.records.sources.end()}
	l.records.sources = append(l.records.sources, src)
	if len(file.Text) > MaxFileSize {
		l.failf(src.start, "file of %d bytes is too large (limit: %d)", len(file.Text), MaxFileSize)
	}
	if int(src.start)+len(file.Text) > MaxSourceSize {
		l.failf(src.start, "the files are too large together (limit: %d bytes)", MaxSourceSize)
	}
	src.text = strings.TrimPrefix(string(file.Text), "\uFEFF")
	l.stepsLeft += int64(len(src.text)) * l.budget.perByte
	l.cursor = cursor{source: src}
}

func (c *cursor) here() location { return c.start + location(c.offset) }
func (c *cursor) rest() string   { return c.text[c.offset:] }

// peek returns the byte that is ahead bytes on, or 0 past the end.
func (c *cursor) peek(ahead int) byte {
	if i := c.offset + ahead; i < len(c.text) {
		return c.text[i]
	}
	return 0
}

// take consumes the longest run of bytes that satisfy accept.
func (c *cursor) take(accept func(byte) bool) string {
	start := c.offset
	for c.offset < len(c.text) && accept(c.text[c.offset]) {
		c.offset++
	}
	return c.text[start:c.offset]
}

func isDigit(c byte) bool       { return c-'0' < 10 }
func isBinaryDigit(c byte) bool { return c-'0' < 2 }
func isHexDigit(c byte) bool    { return isDigit(c) || c|0x20-'a' < 6 }
func isLetter(c byte) bool      { return c|0x20-'a' < 26 || c == '_' }
func isWordByte(c byte) bool    { return isLetter(c) || isDigit(c) }
func isBlank(c byte) bool       { return c == ' ' || c == '\t' }
func isNewline(c byte) bool     { return c == '\n' || c == '\r' }
func isInLine(c byte) bool      { return !isNewline(c) }

// skipBlanks skips spaces and comments, but not the end of the line.
func (l *lexer) skipBlanks() {
	for {
		l.take(isBlank)
		switch {
		case l.peek(0) != '/':
			return
		case l.peek(1) == '/':
			l.take(isInLine)
		case l.peek(1) == '*':
			l.skipBlockComment()
		default:
			return
		}
	}
}

func (l *lexer) skipBlockComment() {
	at := l.here()
	l.offset += 2
	for depth := 1; depth > 0; l.offset++ {
		switch rest := l.rest(); {
		case rest == "":
			l.failf(at, "comment is not closed")
		case strings.HasPrefix(rest, "/*"):
			depth++
			l.offset++
		case strings.HasPrefix(rest, "*/"):
			depth--
			l.offset++
		}
	}
}

// skipToToken skips white space, comments, directives and disabled text.
func (l *lexer) skipToToken() {
	for lineStart := l.offset == 0; ; {
		l.skipBlanks()
		switch c := l.peek(0); {
		case isNewline(c):
			l.offset++
			lineStart = true
		case c == '#' && lineStart && l.directive():
		case l.offset < len(l.text) && l.disabled():
			l.take(isInLine)
		default:
			return
		}
	}
}

// next reads the next token into t, following includes.
func (l *lexer) next(t *token) {
	for {
		l.scan(t)
		switch {
		case t.kind == tokInclude:
			l.include(t)
		case t.kind == tokEOF && len(l.includers) > 0:
			last := len(l.includers) - 1
			l.cursor, l.includers = l.includers[last], l.includers[:last]
		default:
			return
		}
	}
}

func (l *lexer) include(t *token) {
	l.scan(t)
	l.includeCount++
	switch {
	case t.kind != tokString:
		l.failf(t.at, "expected a file name in quotes after 'include', found %s", t)
	case l.findInclude == nil:
		l.failf(t.at, "cannot include %s: includes are not available here", t)
	case len(l.includers) == MaxIncludeDepth:
		l.failf(t.at, "includes are nested too deeply (limit: %d); does %s include itself?", MaxIncludeDepth, t)
	case l.includeCount > MaxIncludes:
		l.failf(t.at, "too many includes (limit: %d)", MaxIncludes)
	}
	file, err := l.findInclude(t.text, l.name)
	if err != nil {
		l.failf(t.at, "cannot include %s: %v", t.source, err)
	}
	l.includers = append(l.includers, l.cursor)
	l.open(file)
}

// scan reads the next token of the current file into t.
func (l *lexer) scan(t *token) {
	l.skipToToken()
	start := l.offset
	t.at = l.here()
	switch c := l.peek(0); {
	case start == len(l.text):
		l.checkConditionsClosed()
		t.kind = tokEOF
	case isLetter(c) || isDigit(c) && l.atDigitLedName():
		t.sym = l.intern(l.take(isWordByte))
		t.kind = t.sym.keyword
	case isDigit(c) || (c == '-' || c == '+') && isDigit(l.peek(1)):
		l.scanNumber(t)
	case c == '"':
		t.kind, t.text = tokString, l.scanString()
	case c == '[' && l.peek(1) == '{':
		body, _, closed := strings.Cut(l.rest()[2:], "}]")
		if !closed {
			l.failf(t.at, "code block is not closed by '}]'")
		}
		t.kind, t.text = tokCode, body
		l.offset += len("[{}]") + len(body)
	case c == '$':
		l.offset++
		if !isLetter(l.peek(0)) {
			l.failf(t.at, "expected a name after '$'")
		}
		t.kind, t.text = tokDagName, l.take(isWordByte)
	case c == '!':
		l.offset++
		l.take(isLetter)
		t.kind = tokBang
	case c == '.' && strings.HasPrefix(l.rest(), "..."):
		l.offset += len("...")
		t.kind = tokEllipsis
	case strings.IndexByte(punctuation, c) >= 0:
		l.offset++
		t.kind = tokenKind(c)
	default:
		r, size := utf8.DecodeRuneInString(l.rest())
		if r == utf8.RuneError && size == 1 {
			l.failf(t.at, "unexpected byte 0x%02x: the file is not UTF-8 text", c)
		}
		l.failf(t.at, "unexpected character %q", r)
	}
	t.source = l.text[start:l.offset]
}

// atDigitLedName tells names such as 8bit and 0xyz from numbers.
func (l *lexer) atDigitLedName() bool {
	n := 1
	for isDigit(l.peek(n)) {
		n++
	}
	letter, after := l.peek(n), l.peek(n+1)
	if letter == 'x' && isHexDigit(after) || letter == 'b' && isBinaryDigit(after) {
		return false
	}
	return isLetter(letter)
}

func (l *lexer) scanNumber(t *token) {
	t.kind = tokInt
	base, accept, sign := 10, isDigit, l.peek(0)
	switch {
	case strings.HasPrefix(l.rest(), "0x"):
		base, accept = 16, isHexDigit
		l.offset += 2
	case strings.HasPrefix(l.rest(), "0b"):
		t.kind, base, accept = tokBinary, 2, isBinaryDigit
		l.offset += 2
	case !isDigit(sign):
		l.offset++
	}
	magnitude, err := strconv.ParseUint(l.take(accept), base, 64)
	if err != nil || sign == '-' && magnitude > 1<<63 {
		l.failf(t.at, "number does not fit 64 bits")
	}
	t.number = int64(magnitude)
	if sign == '-' {
		t.number = -t.number
	}
}

func (l *lexer) scanString() string {
	at := l.here()
	l.offset++
	var text string
	var unescaped strings.Builder
	for {
		text = l.take(func(c byte) bool { return c != '"' && c != '\\' && !isNewline(c) })
		if l.peek(0) != '\\' {
			break
		}
		escape := strings.IndexByte(`\'"tn`, l.peek(1))
		if escape < 0 {
			l.failf(l.here(), `invalid escape in a string: only \\, \', \", \t and \n exist`)
		}
		unescaped.WriteString(text)
		unescaped.WriteByte("\\'\"\t\n"[escape])
		l.offset += 2
	}
	if l.peek(0) != '"' {
		l.failf(at, "string is not closed on its line")
	}
	l.offset++
	return unescaped.String() + text
}
