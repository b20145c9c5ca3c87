package dag

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/irtext"
)

// stage is the heading of one DAG in a debug log: "Legalized selection DAG: %bb.2 'f:loop'".
type stage struct {
	selected        bool // the DAG holds machine nodes
	number          uint32
	function, block []byte
}

func parseStage(line []byte) stage {
	title, rest, _ := bytes.Cut(line, []byte(stageMarker))
	s := stage{selected: bytes.HasSuffix(title, []byte("Selected"))}
	c := cursor{text: rest}
	if c.acceptToken("%bb.") {
		s.number = uint32(c.unsigned(math.MaxInt32))
	}
	if c.acceptToken("'") {
		names := bytes.TrimRight(c.rest(), "' \t")
		if colon := bytes.LastIndexByte(names, ':'); colon >= 0 {
			s.function, s.block = names[:colon], names[colon+1:]
		}
	}
	return s
}

// dump is where one DAG stands in a log: from the line of its heading up to the line end.
type dump struct {
	stage
	first, end int
}

// findDumps returns each block's last DAG before selection, in layout order, and the line of the
// log's first heading. A DAG ends at the next heading or at the first trace that quotes a node.
func findDumps(c *Chunk) (dumps []dump, logStart int) {
	latest := map[uint32]dump{}
	var current dump
	reading := false
	logStart = len(c.lines)
	for index, l := range c.lines {
		switch text := c.lineText(index); l.kind {
		case stageLine, dumpLine:
			if l.kind == stageLine {
				current.stage = parseStage(text)
			}
			current.first, reading, logStart = index, !current.selected, min(logStart, index)
		case nodeLine:
			if reading {
				current.end = index + 1
				latest[current.number] = current
			}
		case crashLine:
			reading = false
		case proseLine:
			if bytes.Contains(text, []byte("Instruction selection begins")) {
				current.selected = true
			}
			reading = reading && !current.selected && embeddedNode(text) < 0
		}
	}
	byNumber := func(a, b dump) int { return cmp.Compare(a.number, b.number) }
	return slices.SortedFunc(maps.Values(latest), byNumber), logStart
}

// readLog reads a chunk that is the output of -debug-only=isel, or a part of it.
func (p *Parser) readLog() {
	dumps, logStart := findDumps(p.chunk)
	if len(dumps) == 0 {
		p.readLines(0, logStart)
		if p.err == nil && p.f.Len() == 0 {
			p.err = p.f.ErrorAt(0, "the log has no DAG from before instruction selection")
		}
		return
	}
	// Nodes before the first heading are the tail of an earlier stage; header lines there count.
	isNode := func(l line) bool { return l.kind == nodeLine || l.kind == crashLine }
	p.readLines(0, min(logStart, slices.IndexFunc(p.chunk.lines, isNode)))
	for _, d := range dumps {
		if p.err != nil {
			return
		}
		p.nameFunction(d.function)
		p.openLine(d.first)
		p.beginBlock(d.number)
		p.flow.nameBlock(d.block, BlockID(len(p.f.Blocks)-1))
		p.readLines(d.first, d.end)
	}
	p.endBlock()
	p.readListing(dumps[0])
}

// nameFunction gives a function with no header the name that LLVM printed, quoted as in IR.
func (p *Parser) nameFunction(name []byte) {
	if p.f.Name == "" && len(name) > 0 {
		p.f.Name = irtext.Name(string(name))
	}
}

const wholeLogAdvice = "paste the log up to '" + listingEnd + "'"

// checkLog refuses a log that lacks something which the function needs. Its DAGs show neither phis
// nor live-ins, so a register that it never writes is an argument only if no phi can have written it.
func (p *Parser) checkLog() *Error {
	f, c := p.f, &p.checker
	for _, mention := range p.flow.mentions {
		if f.Blocks[mention.target].Line > 0 {
			continue
		}
		for id := range BlockID(len(f.Blocks)) {
			if f.Blocks[id].Line > 0 && !c.flow.Reachable(id) {
				return &Error{f.File, int(mention.line), mention.pos + 1, fmt.Sprintf(
					"the log does not say which block this is, and nothing else leads to bb.%d; %s, or write "+
						"<%%bb.N> here", f.Blocks[id].Number, wholeLogAdvice)}
			}
		}
		break
	}
	afterJoin, isArgument := make([]bool, len(f.Blocks)), make([]bool, len(f.Regs))
	for _, b := range c.flow.Order()[1:] {
		afterJoin[b] = len(c.flow.Predecessors(b)) > 1 || afterJoin[c.flow.Dominator(b)]
	}
	for _, read := range c.reads {
		isArgument[read.reg] = isArgument[read.reg] || !afterJoin[read.block]
	}
	for _, read := range c.reads {
		if !c.isDefined(read.reg) && !isArgument[read.reg] {
			return f.Errorf(read.node, "nothing defines %%%d, as a log's DAGs do not show phis; %s, add a line such "+
				"as '%%%[1]d = phi %%A, %%bb.A, %%B, %%bb.B' to its block, or get the function from gcn-isel capture",
				f.Regs[read.reg].Number, wholeLogAdvice)
		}
	}
	return nil
}
