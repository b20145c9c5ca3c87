package irmodule

import (
	"fmt"
	"strconv"
	"strings"
)

// maxDepth bounds the nesting of types and constants.
const maxDepth = 500

// cursor reads tokens. After its first error it is at the end of the text, so every loop ends.
type cursor struct {
	text  string
	pos   int
	depth int
	err   *Error
}

func (c *cursor) fail(format string, args ...any) {
	if c.err == nil {
		c.err = &Error{Line: 1 + strings.Count(c.text[:c.pos], "\n"), Msg: fmt.Sprintf(format, args...)}
	}
	c.pos = len(c.text)
}

func (c *cursor) expected(what string) {
	const shown = 24
	found, _, _ := strings.Cut(c.text[c.pos:min(c.pos+shown, len(c.text))], "\n")
	c.fail("expected %s, found %q", what, found)
}

func (c *cursor) result() error {
	if c.err == nil {
		return nil
	}
	return c.err
}

// enter counts a level of nesting, which leave ends.
func (c *cursor) enter() {
	if c.depth++; c.depth > maxDepth {
		c.fail("types or constants are nested deeper than the limit of %d", maxDepth)
	}
}

func (c *cursor) leave() { c.depth-- }

func (c *cursor) skipComment() {
	if n := strings.IndexByte(c.text[c.pos:], '\n'); n >= 0 {
		c.pos += n
	} else {
		c.pos = len(c.text)
	}
}

// peekInLine returns the next token's first byte, or a newline if the line has no more.
func (c *cursor) peekInLine() byte {
	for c.pos < len(c.text) {
		switch b := c.text[c.pos]; b {
		case ' ', '\t', '\r':
			c.pos++
		case ';':
			c.skipComment()
		default:
			return b
		}
	}
	return '\n'
}

// peek returns the next token's first byte, or a newline at the end of the text.
func (c *cursor) peek() byte {
	if c.pos < len(c.text) && c.text[c.pos] > ' ' && c.text[c.pos] != ';' {
		return c.text[c.pos]
	}
	for {
		if b := c.peekInLine(); b != '\n' || c.pos == len(c.text) {
			return b
		}
		c.pos++
	}
}

func (c *cursor) atEnd() bool { return c.peek() == '\n' }

func (c *cursor) here() position {
	c.peek()
	return position(c.pos)
}

func (c *cursor) accept(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.pos++
	return true
}

func (c *cursor) expect(b byte) {
	if !c.accept(b) {
		c.expected(string(rune(b)))
	}
}

// more reports whether a list has an element at an index, and reads the comma or the list's end.
func (c *cursor) more(index int, end byte) bool {
	if c.accept(end) {
		return false
	}
	if index > 0 && !c.accept(',') || c.atEnd() {
		c.expected(", or " + string(rune(end)))
	}
	return c.err == nil
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isWordByte(b byte) bool { return wordBytes[b] }

var wordBytes = setOf("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-$+")

// lineMarks are the only bytes that matter in finding the end of a line or of a bracket.
var lineMarks = setOf("([{<>}])\";\n")

func setOf(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// skipToMark skips to the next of the lineMarks, and reports whether there is one.
func (c *cursor) skipToMark() bool {
	text, at := c.text, c.pos
	for at < len(text) && !lineMarks[text[at]] {
		at++
	}
	c.pos = at
	return at < len(text)
}

// word reads a keyword or a number. It returns "" if the next token is neither.
func (c *cursor) word() string {
	start := int(c.here())
	text, end := c.text, start
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	c.pos = end
	return text[start:end]
}

func (c *cursor) acceptWord(word string) bool {
	start := c.pos
	if c.peek() == word[0] && c.word() == word {
		return true
	}
	c.pos = start
	return false
}

func (c *cursor) expectWord(word string) {
	if !c.acceptWord(word) {
		c.peek()
		c.expected(word)
	}
}

func (c *cursor) unsigned(bits int) uint64 {
	start := int(c.here())
	n, err := strconv.ParseUint(c.word(), 10, bits)
	if err != nil {
		c.pos = start
		c.expected(fmt.Sprintf("a number below 2^%d", bits))
	}
	return n
}

// alignment reads the number after "align".
func (c *cursor) alignment() uint64 {
	const bits = 33 // LLVM's largest is 2^32
	n := c.unsigned(bits)
	if n == 0 || n&(n-1) != 0 {
		c.fail("the alignment %d is not a power of two", n)
		return 1
	}
	return n
}

// addressSpace reads the parentheses after "addrspace".
func (c *cursor) addressSpace() uint32 {
	c.expect('(')
	space := c.unsigned(32)
	c.expect(')')
	return uint32(space)
}

// rawString reads a quoted string, and leaves its escapes as they are.
func (c *cursor) rawString() string {
	c.expect('"')
	n := strings.IndexByte(c.text[c.pos:], '"')
	if n < 0 {
		c.fail("a string does not end")
		return ""
	}
	c.pos += n + 1
	return c.text[c.pos-n-1 : c.pos-1]
}

func (c *cursor) quoted() string { return unescape(c.rawString()) }

// name reads a sigil, such as @, and the name after it.
func (c *cursor) name() string {
	c.pos = min(c.pos+1, len(c.text))
	if c.peekInLine() == '"' {
		return c.quoted()
	}
	name := c.word()
	if name == "" {
		c.expected("a name")
	}
	return name
}

// PlainName undoes LLVM's quoting of a name that has no sigil.
func PlainName(name string) string {
	if quoted, ok := strings.CutPrefix(name, `"`); ok {
		return unescape(strings.TrimSuffix(quoted, `"`))
	}
	return name
}

// unescape replaces each \XX with its byte, and each \\ with one backslash.
func unescape(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b == '\\' && i+1 < len(text) && text[i+1] == '\\' {
			i++
		} else if b == '\\' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				b, i = byte(code), i+2
			}
		}
		plain = append(plain, b)
	}
	return string(plain)
}

// skipToken skips a word, a string, a bracket with all that it holds, or one byte.
func (c *cursor) skipToken() {
	switch b := c.peek(); {
	case isWordByte(b):
		c.word()
	case b == '"':
		c.rawString()
	case b == '(' || b == '[' || b == '{' || b == '<':
		c.skipBrackets()
	case b != '\n':
		c.pos++
	}
}

func (c *cursor) skipBrackets() {
	start := c.pos
	for open := 0; c.skipToMark(); {
		switch c.text[c.pos] {
		case '(', '[', '{', '<':
			open++
		case ')', ']', '}', '>':
			if open--; open == 0 {
				c.pos++
				return
			}
		case '"':
			c.rawString()
			continue
		case ';':
			c.skipComment()
			continue
		}
		c.pos++
	}
	c.pos = start
	c.fail("a bracket does not close")
}

// skipLine skips to the end of the line, and of any bracket that opens on it.
func (c *cursor) skipLine() {
	for c.skipToMark() && c.peekInLine() != '\n' {
		c.skipToken()
	}
}
