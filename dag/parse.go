package dag

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Parse reads every function in text, which is called name in errors. It stops at the first error,
// which is an [*Error].
func Parse(name string, text []byte, ops *OpSet) ([]*Function, error) {
	scanner, parser := NewScanner(name, bytes.NewReader(text), ops), NewParser(ops)
	var functions []*Function
	for chunk := new(Chunk); ; {
		f := new(Function)
		if err := scanner.Next(chunk); errors.Is(err, io.EOF) {
			return functions, nil
		} else if err != nil {
			return nil, err
		}
		if err := parser.Parse(chunk, f); err != nil {
			return nil, err
		}
		functions = append(functions, f)
	}
}

// Parser turns chunks into functions. It keeps its working memory between calls, and is for
// one goroutine at a time.
//
// Nodes go straight into the graph in text order. Most blocks are then finished; one that refers
// ahead, or whose glue or root is out of place, is put in order when it ends.
type Parser struct {
	cursor
	lineIndex int // of the cursor's line in the chunk

	// What has been seen in any function.
	spellings        spellings
	strings          stringPool
	heads            phraseCache[head]
	leaves           phraseCache[leafName]
	singles, doubles phraseCache[float64]    // decimals, rounded to 32 and to 64 bits
	names            phraseCache[string]     // of registers and classes
	accesses         phraseCache[MemOperand] // up to the size
	accessEnds       phraseCache[accessEnd]
	probabilities    phraseCache[uint32]
	lastMode         modeLine

	// The function being read.
	f          *Function
	chunk      *Chunk
	firstLine  int32 // the chunk's, or less if the numbers of its lines would overflow
	isCrash    bool  // the text is a "Cannot select" message
	marked     bool  // some node says whether it is divergent
	regs       labelTable[Reg]
	stack      numberSet
	symbols    map[Symbol]int32
	unknownOps map[string]Op
	carried    []byte
	flow       flowReader
	block      blockReader

	// The node being read.
	head   head
	heldID heldID

	sorter  sorter
	checker checker
}

// NewParser returns a parser for functions made of the operations in ops.
func NewParser(ops *OpSet) *Parser {
	return &Parser{spellings: spellings{ops: ops}, symbols: map[Symbol]int32{}, unknownOps: map[string]Op{}}
}

// Parse reads c into a function that passes [Function.Check], reusing the function's slices.
// The result does not refer to c's memory. An error is an [*Error], and leaves into fit only for reuse.
func (p *Parser) Parse(c *Chunk, into *Function) error {
	p.begin(c, into)
	if c.log {
		p.readLog()
	} else {
		p.readLines(0, len(c.lines))
	}
	p.endBlock()
	if p.err == nil {
		p.finish()
	}
	return p.err.orNil()
}

func (p *Parser) begin(c *Chunk, f *Function) {
	// A node line brings about half a leaf and two operands. The slices grow if there are more.
	nodes := min(2*c.nodeLines, MaxNodes)
	*f = Function{
		Graph: f.Graph, Ops: p.spellings.ops, Target: c.target, Module: c.module, File: c.file, Line: c.firstLine,
		Stack: f.Stack[:0], Params: f.Params[:0], Regs: f.Regs[:0], LiveIns: f.LiveIns[:0], Blocks: f.Blocks[:0],
		Memory: f.Memory[:0], Masks: f.Masks[:0], Symbols: f.Symbols[:0], UnknownOps: f.UnknownOps[:0],
		Origins: reuse.WithRoom(f.Origins[:0], nodes),
	}
	f.Reset()
	f.Grow(nodes)
	p.cursor = cursor{file: c.file}
	p.f, p.chunk, p.carried, p.isCrash, p.marked = f, c, p.carried[:0], false, false
	p.firstLine = int32(min(c.firstLine, math.MaxInt32-len(c.lines)))
	p.regs.reset()
	p.regs.expect(c.nodeLines)
	p.stack.reset()
	clear(p.symbols)
	clear(p.unknownOps)
	p.flow.reset(len(c.lines) - c.nodeLines)
	p.block.open = false
	p.block.ids.reserve(c.nodeLines)
}

// openLine puts the cursor at the content of a line of the chunk.
func (p *Parser) openLine(index int) lineKind {
	c := p.chunk
	l := &c.lines[index]
	p.lineIndex, p.line = index, p.firstLine+int32(index)
	p.text, p.pos = c.text[l.start:l.end], int(l.content)
	return l.kind
}

// readLines reads the chunk's lines from first up to end.
func (p *Parser) readLines(first, end int) {
	strict := p.chunk.headed
	for index := first; index < end && p.err == nil; index = p.lineIndex + 1 {
		switch kind := p.openLine(index); {
		case kind == nodeLine:
			p.readNode()
		case kind == directiveLine || kind == functionLine:
			p.readDirective()
		case kind == carriedLine && strict:
			p.carried = append(p.carried, carriedText(p.text[:len(p.text)+len("\n")], p.pos)...)
		case kind == crashLine:
			p.readCrash()
		case kind == fenceLine:
			strict = false
		case kind == proseLine:
			p.readProse(strict)
		}
	}
}

func (p *Parser) readProse(strict bool) {
	if _, name, found := bytes.Cut(p.text, []byte("In function: ")); found {
		p.nameFunction(bytes.TrimSpace(name))
	} else if strict {
		p.failAt(p.pos, "cannot read %.32q: expected a node, a phi, a block or a header line (target, function, "+
			"mode, frame, kernel, global, stack, param, reg, livein); a comment starts with ';'", p.rest())
	}
}

// finish does what needs the whole function.
func (p *Parser) finish() {
	f := p.f
	if f.Len() == 0 {
		p.err = f.ErrorAt(0, noNodesMessage)
		return
	}
	f.Carried = p.strings.get(p.carried)
	p.numberOutsideRegisters()
	if p.linkBlocks(); p.err != nil {
		return
	}
	p.checker.analysis.spreadTypes(f)
	if p.err = p.checker.check(f); p.err != nil {
		return
	}
	if p.chunk.log {
		if p.err = p.checkLog(); p.err != nil {
			return
		}
	}
	if !p.marked {
		p.assumeDivergence()
	}
	f.Ops.Conventions.Complete(f, !p.chunk.headed)
	p.err = p.checker.settle()
}

// assumeDivergence gives the analysis its start in text that has no marks.
func (p *Parser) assumeDivergence() {
	f := p.f
	for _, read := range p.checker.reads {
		f.Node(read.node).Flags &^= Divergent
	}
	for r := range Reg(len(f.Regs)) {
		// LLVM gives a register a vector class because its value is divergent. An i1 in a scalar
		// class may be a bit for each lane.
		reg := &f.Regs[r]
		isScalar := reg.Class != "" && f.Ops.Conventions.IsScalar(reg.Class)
		if p.checker.isDefined(r) {
			reg.Divergent = reg.Class != "" && !isScalar
		} else {
			reg.Divergent = !isScalar || reg.Type == I1
		}
	}
}

func (p *Parser) warn(e *Error) {
	if len(p.f.Warnings) < maxWarnings {
		p.f.Warnings = append(p.f.Warnings, e)
	}
}

// isCaptured is [Function.IsCaptured] while the nodes are being read.
func (p *Parser) isCaptured() bool { return p.f.Module != "" && len(p.carried) > 0 }
