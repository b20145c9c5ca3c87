package dag

import (
	"bytes"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/lazy"
)

// lineKind is what a line of input is, judged by how it starts.
type lineKind uint8

const (
	blankLine     lineKind = iota // or a comment
	nodeLine                      // t1: i32 = ...
	crashLine                     // LLVM ERROR: Cannot select: t1: i32 = ...
	carriedLine                   // | ...
	moduleLine                    // module
	targetLine                    // target amdgcn-amd-amdhsa gfx900
	functionLine                  // function @f
	directiveLine                 // bb.1:, a phi, or one of a function's header lines
	stageLine                     // Legalized selection DAG: %bb.0 'f:entry'
	dumpLine                      // SelectionDAG has 21 nodes:
	fenceLine                     // ```
	proseLine
)

const (
	byteOrderMark   = "\ufeff"
	noBreakSpace    = "\u00a0"
	escape          = 0x1b
	crashLeadIn     = "Cannot select:"
	intrinsicLeadIn = "intrinsic %llvm."
	stageMarker     = " selection DAG:"
)

var colorCodes = lazy.Regexp(`\x1b\[[0-9;]*[mK]`)

// cleanPaste removes what a web page or a terminal adds to a line, and the byte order mark of a file
// that was joined to another. It copies only if there is any.
func cleanPaste(text []byte) []byte {
	if text = bytes.TrimPrefix(text, []byte(byteOrderMark)); bytes.Contains(text, []byte(noBreakSpace)) {
		text = bytes.ReplaceAll(text, []byte(noBreakSpace), []byte(" "))
	}
	if bytes.IndexByte(text, escape) >= 0 {
		text = colorCodes().ReplaceAll(text, nil)
	}
	return text
}

// lineStart is the first bytes of a line.
type lineStart [8]byte

const usualIndent = len("  ")

func (s *lineStart) isUsualNode() bool { return string(s[:3]) == "  t" && isDigit(s[3]) }

// usualKind is a quick classify for the other common lines as tools write them. It returns proseLine for the rest.
func (s *lineStart) usualKind() (kind lineKind, content int32) {
	const indent = int32(usualIndent)
	switch {
	case string(s[:3]) == "  |":
		return carriedLine, indent
	case string(s[:7]) == "  reg %", string(s[:]) == "  livein", string(s[:]) == "  mode i", string(s[:]) == "  frame ",
		string(s[:3]) == "  %" && isDigit(s[3]):
		return directiveLine, indent
	case string(s[:3]) == "bb." && isDigit(s[3]):
		return directiveLine, 0
	}
	return proseLine, 0
}

// classify returns the kind of a line and where its content starts, past indentation and quoting.
// It asks for enough of a header line's syntax that a sentence with the same first word is prose.
func (s *Scanner) classify(line []byte) (kind lineKind, start int) {
	for start < len(line) && (isSpace(line[start]) || line[start] == '>') {
		start++
	}
	if start == len(line) {
		return blankLine, start
	}
	switch line[start] {
	case 't':
		end := start + 1
		for end < len(line) && isDigit(line[end]) {
			end++
		}
		if end > start+1 && end < len(line) && line[end] == ':' {
			return nodeLine, start
		}
	case '|':
		return carriedLine, start
	case ';':
		return blankLine, start
	}
	return s.classifyWords(&cursor{text: line, pos: start})
}

func (s *Scanner) classifyWords(c *cursor) (kind lineKind, start int) {
	start = c.pos
	if kind = s.headerKind(c); kind != proseLine {
		return kind, start
	}
	c.pos = start
	for c.acceptByte('`') { // a node in a code span
	}
	if at := c.pos; startsAsNode(c) {
		return nodeLine, at
	}
	c.pos = start
	if c.at("```") || c.at("~~~") {
		if !bytes.Contains(c.text, []byte(crashLeadIn)) {
			return fenceLine, start
		}
	}
	if i := bytes.Index(c.text, []byte(crashLeadIn)); i >= 0 {
		c.pos = i + len(crashLeadIn)
		c.skipSpace()
		if at := c.pos; c.at(intrinsicLeadIn) || startsAsNode(c) {
			return crashLine, at
		}
	}
	switch c.pos = start; {
	case bytes.Contains(c.text, []byte(stageMarker)):
		return stageLine, start
	case c.at("SelectionDAG has "):
		return dumpLine, start
	case c.at("DbgVal(") || c.at("SDDbgValues:") || c.at("!DIExpression("):
		return blankLine, start
	}
	return proseLine, start
}

// startsAsNode also accepts what is left of a node that was wrapped or written without its types,
// so that such a line is reported and not skipped.
func startsAsNode(c *cursor) bool {
	if c.peek(0) == 'T' { // an editor has given the line a capital
		c.pos++
		return len(c.span(&digitBytes)) > 0 && c.at(":") && bytes.IndexByte(c.rest(), '=') >= 0
	}
	id, ok := c.label()
	return ok && (c.atEnd() && !id.hex || c.at(":") || c.at("=") || c.at(","))
}

func (s *Scanner) headerKind(c *cursor) lineKind {
	if c.accept("bb.") {
		for isDigit(c.peek(0)) {
			c.pos++
		}
		return kindIf(c.atEnd() || c.at(":") || c.at("->"), directiveLine)
	}
	if c.acceptByte('%') {
		c.span(&nameBytes)
		return kindIf(c.acceptToken("=") && c.acceptToken("phi") && c.at("%"), directiveLine)
	}
	keyword := c.span(&nameBytes)
	c.skipSpace()
	switch string(keyword) {
	case "reg", "param":
		return kindIf(c.at("%"), directiveLine)
	case "livein":
		return kindIf(c.at("$"), directiveLine)
	case "stack":
		return kindIf((isDigit(c.peek(0)) || c.at("-")) && bytes.IndexByte(c.rest(), '=') >= 0, directiveLine)
	case "mode", "frame", "kernel":
		c.span(&keywordBytes)
		return kindIf(c.at("="), directiveLine)
	case "portable":
		return kindIf(c.atEnd() || (c.at("+") || c.at("-")) && isLetter(c.peek(1)), directiveLine)
	case "global":
		return kindIf(c.at("@") && bytes.Contains(c.rest(), []byte(" size=")), directiveLine)
	case "module":
		return kindIf(c.atEnd(), moduleLine)
	case "function":
		return kindIf(c.acceptByte('@') && isFunctionHeader(c), functionLine)
	case "target":
		return kindIf(s.isTargetHeader(c), targetLine)
	}
	return proseLine
}

// isFunctionHeader tells "function @f fastcc" from "function @f fails to compile".
func isFunctionHeader(c *cursor) bool {
	c.field()
	c.field()
	return c.atEnd()
}

// isTargetHeader tells "target amdgcn-amd-amdhsa gfx900" from "target is unknown".
func (s *Scanner) isTargetHeader(c *cursor) bool {
	if c.atEnd() || c.at("+") || c.at("-") || slices.ContainsFunc(s.conventions.TargetWords, c.at) {
		return true
	}
	return bytes.Count(c.span(&keywordBytes), []byte("-")) >= 2
}

func kindIf(matches bool, kind lineKind) lineKind {
	if matches {
		return kind
	}
	return proseLine
}

// carriedText returns what a line whose bar is at start carries.
func carriedText(line []byte, start int) []byte {
	if start++; start < len(line) && line[start] == ' ' {
		start++
	}
	return line[start:]
}

// embeddedNode returns where a node starts inside a line such as "Combining: t2: i32 = ...", or -1.
func embeddedNode(line []byte) int {
	for i := 1; i < len(line); i++ {
		if nameBytes[line[i-1]] {
			continue
		}
		c := cursor{text: line, pos: i}
		if _, ok := c.label(); ok && c.accept(": ") {
			for len(c.span(&nameBytes)) > 0 && c.acceptByte(',') {
			}
			if c.at(" = ") {
				return i
			}
		}
	}
	return -1
}
