package tablegen

// condition is an open #ifdef or #ifndef.
type condition struct {
	at       location
	holds    bool // for the branch being read
	inElse   bool
	enclosed bool // whether it stands in disabled text
}

// disabled reports whether the text at the cursor is left out.
func (c *cursor) disabled() bool {
	if len(c.conditions) == 0 {
		return false
	}
	innermost := c.conditions[len(c.conditions)-1]
	return innermost.enclosed || !innermost.holds
}

// directive runs the directive at the cursor, a # that begins a line. It
// consumes nothing and returns false if that # is a paste.
func (l *lexer) directive() bool {
	start, at := l.offset, l.here()
	l.offset++
	word := l.take(isWordByte)
	if after := l.peek(0); after != 0 && after != '/' && !isBlank(after) && !isNewline(after) {
		word = ""
	}
	switch {
	case word == "define" && !l.disabled():
		l.macros[l.macroName(word)] = true
	case word == "ifdef" || word == "ifndef":
		holds := l.macros[l.macroName(word)] == (word == "ifdef")
		l.conditions = append(l.conditions, condition{at: at, holds: holds, enclosed: l.disabled()})
	case word == "else" || word == "endif":
		last := len(l.conditions) - 1
		if last < 0 {
			l.failf(at, "#%s without #ifdef or #ifndef", word)
		}
		if innermost := &l.conditions[last]; word == "endif" {
			l.conditions = l.conditions[:last]
		} else if innermost.inElse {
			l.failf(at, "second #else for one condition")
		} else {
			innermost.inElse, innermost.holds = true, !innermost.holds
		}
	default:
		l.offset = start
		return false
	}
	l.skipBlanks()
	if l.offset < len(l.text) && !isNewline(l.peek(0)) {
		l.failf(l.here(), "only a comment may follow #%s on its line", word)
	}
	return true
}

func (l *lexer) macroName(directive string) string {
	l.take(isBlank)
	if !isLetter(l.peek(0)) {
		l.failf(l.here(), "expected a macro name after #%s", directive)
	}
	return l.take(isWordByte)
}

func (l *lexer) checkConditionsClosed() {
	if n := len(l.conditions); n > 0 {
		l.failf(l.conditions[n-1].at, "this condition has no #endif in its file")
	}
}
