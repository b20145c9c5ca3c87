package dag

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// flowReader holds the control flow of the function being read. A block may be named before it
// is defined, so until linkBlocks every BlockID in the function is an index into mentions.
type flowReader struct {
	blocks    labelTable[BlockID] // by number
	mentioned labelTable[BlockID] // indices into mentions, by number or by LLVM's address
	mentions  []blockMention
	named     map[string]BlockID // by the IR name in a log's headings; noBlock if ambiguous
	leaves    []NodeID           // the BasicBlock leaves of the blocks that have ended
	listed    []bool             // by block: the text gives its successors
	headers   bool               // the text has bb lines
	weighted  bool               // some edge has a probability, so a tool wrote every edge
}

type blockMention struct {
	key    label
	name   string
	line   int32
	pos    int
	target BlockID
}

func (r *flowReader) reset(mostBlocks int) {
	r.blocks.reset()
	r.blocks.expect(mostBlocks)
	r.mentioned.reset()
	r.mentioned.expect(mostBlocks)
	r.mentions, r.leaves, r.listed = r.mentions[:0], r.leaves[:0], r.listed[:0]
	r.named, r.headers, r.weighted = nil, false, false
}

func (r *flowReader) nameBlock(name []byte, id BlockID) {
	if r.named == nil {
		r.named = map[string]BlockID{}
	}
	if _, taken := r.named[string(name)]; taken || len(name) == 0 {
		id = noBlock
	}
	r.named[string(name)] = id
}

// addBlock appends an empty block.
func (p *Parser) addBlock(number uint32, line int32) BlockID {
	id, end := BlockID(len(p.f.Blocks)), NodeID(p.f.Len())
	if _, exists := p.flow.blocks.get(label{number: uint64(number)}); exists {
		p.failAt(0, "bb.%d is defined twice", number)
	} else if id >= MaxBlocks {
		p.failAt(0, "the function has more than the limit of %d blocks", MaxBlocks)
	}
	p.flow.blocks.set(label{number: uint64(number)}, id)
	p.flow.listed = append(p.flow.listed, false)
	b := extend(&p.f.Blocks)
	*b = Block{Number: number, First: end, End: end, Successors: b.Successors[:0], Phis: b.Phis[:0], Line: line}
	return id
}

func (p *Parser) lastBlock() *Block { return &p.f.Blocks[len(p.f.Blocks)-1] }

func (p *Parser) readBlockHeader() {
	p.expect("bb.")
	p.beginBlock(uint32(p.unsigned(math.MaxInt32)))
	p.flow.headers = true
	if p.acceptToken("->") {
		p.flow.listed[len(p.flow.listed)-1] = true
		for b, more := p.lastBlock(), !p.accept("none"); more; more = p.acceptToken(",") {
			edge := Edge{p.numberedBlock(), UnknownProbability}
			if p.peek(0) == '(' {
				edge.Probability, p.flow.weighted = p.readProbability(), true
			}
			b.Successors = append(b.Successors, edge)
		}
	}
	p.acceptToken(":")
}

// readProbability reads "(0x40000000)".
func (p *Parser) readProbability() uint32 {
	return recall(p, &p.probabilities, p.window().slotOfStart(), func() uint32 {
		p.expect("(")
		probability := p.unsigned(math.MaxUint32)
		p.expect(")")
		return uint32(probability)
	})
}

func (p *Parser) readPhi() {
	p.needBlock()
	phi := extend(&p.lastBlock().Phis)
	*phi = Phi{Result: p.virtualReg(), Inputs: phi.Inputs[:0], Line: p.line}
	p.expect("=")
	p.expect("phi")
	for more := true; more; more = p.acceptToken(",") {
		reg := p.virtualReg()
		p.expect(",")
		phi.Inputs = append(phi.Inputs, PhiInput{reg, p.numberedBlock()})
	}
}

// numberedBlock reads "%bb.3".
func (p *Parser) numberedBlock() BlockID {
	p.skipSpace()
	start := p.pos
	if p.acceptByte('%'); !p.accept("bb.") {
		p.pos = start
		p.expected("a block such as %bb.1")
	}
	return p.mentionBlock(label{number: p.unsigned(math.MaxInt32)}, "", start)
}

// blockLeaf reads "<%bb.3>", or LLVM's own "<name 0x55e1c2a407e0>", where the name may be missing.
func (p *Parser) blockLeaf() BlockID {
	p.expect("<")
	if p.at("%bb.") || p.at("bb.") && !bytes.Contains(p.rest(), []byte(" 0x")) {
		id := p.numberedBlock()
		p.expect(">")
		return id
	}
	start := p.pos
	for ; p.pos < len(p.text); p.pos++ {
		if nameEnd := p.pos; p.atHex() && (nameEnd == start || p.text[nameEnd-1] == ' ') {
			address, ok := p.label()
			if ok && p.acceptByte('>') {
				return p.mentionBlock(address, p.strings.get(bytes.TrimSpace(p.text[start:nameEnd])), start)
			}
			p.pos = nameEnd
		}
	}
	p.pos = start
	p.expected("a block such as %bb.1, or a name and an address")
	return 0
}

func (p *Parser) mentionBlock(key label, name string, pos int) BlockID {
	r := &p.flow
	entry := r.mentioned.entry(key)
	if !r.mentioned.holds(entry) {
		r.mentioned.fill(entry, BlockID(len(r.mentions)))
		r.mentions = reuse.Append(r.mentions, blockMention{key: key, name: name, line: p.line, pos: pos})
	}
	return entry.value
}

// resolveMentions finds the block of each mention, and makes an empty one for each that a
// pasted dump names but does not show.
func (p *Parser) resolveMentions() {
	r := &p.flow
	var unused uint32
	for i := range r.mentions {
		m := &r.mentions[i]
		target, found := r.blocks.get(m.key)
		if m.key.hex {
			target, found = r.named[m.name]
			found = found && target != noBlock
		}
		switch {
		case found:
		case m.key.hex:
			for ; p.blockNumberTaken(unused); unused++ {
			}
			target = p.addBlock(unused, 0)
		case r.headers:
			p.err = &Error{p.file, int(m.line), m.pos + 1, fmt.Sprintf("%%bb.%d is not defined", m.key.number)}
			return
		default:
			target = p.addBlock(uint32(m.key.number), 0)
		}
		m.target = target
	}
}

func (p *Parser) blockNumberTaken(number uint32) bool {
	_, defined := p.flow.blocks.get(label{number: uint64(number)})
	_, mentioned := p.flow.mentioned.get(label{number: uint64(number)})
	return defined || mentioned
}

// linkBlocks replaces mentions by blocks, and infers the successors that the text leaves out.
func (p *Parser) linkBlocks() {
	f, r := p.f, &p.flow
	written := len(f.Blocks)
	if p.resolveMentions(); p.err != nil {
		return
	}
	for _, id := range r.leaves {
		n := f.Node(id)
		n.detail = uint32(r.mentions[n.detail].target)
	}
	for i := range written {
		b := &f.Blocks[i]
		for j := range b.Successors {
			b.Successors[j].To = r.mentions[b.Successors[j].To].target
		}
		for _, phi := range b.Phis {
			for j := range phi.Inputs {
				phi.Inputs[j].From = r.mentions[phi.Inputs[j].From].target
			}
		}
		if !r.listed[i] {
			p.inferSuccessors(BlockID(i), i+1 < written)
		}
	}
}

func (p *Parser) inferSuccessors(id BlockID, hasNext bool) {
	b := &p.f.Blocks[id]
	add := func(to BlockID) {
		if edge := (Edge{to, UnknownProbability}); !slices.Contains(b.Successors, edge) {
			b.Successors = append(b.Successors, edge)
		}
	}
	const mostTargets = 3 // one more than a block can have, so that the checker says what is wrong
	for _, n := range p.f.own.nodes[b.First:b.End] {
		if n.Op == BasicBlock && len(b.Successors) < mostTargets {
			add(BlockID(n.detail))
		}
	}
	if hasNext && p.fallsThrough(b) {
		add(id + 1)
	}
}

func (p *Parser) fallsThrough(b *Block) bool {
	if p.flow.weighted && len(b.Successors) == 0 {
		return false // it ends in unreachable, which leaves no node
	}
	isBr := func(n Node) bool { return n.Op == Br }
	return !p.f.returns(b) && !slices.ContainsFunc(p.f.own.nodes[b.First:b.End], isBr)
}
