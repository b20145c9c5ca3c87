package mir

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// bodyReader reads the blocks of one function.
type bodyReader struct {
	*parser
	f            *Function
	foreign      map[string]machine.Opcode
	fixedObjects int32
	implicits    []spelledOperand
	blocks       map[uint32]machine.BlockID // by number
	// listsSuccessors says that the block being read has a line for its successors.
	listsSuccessors bool
}

func (b *bodyReader) readBody(body lineRange) error {
	if err := b.numberBlocks(body); err != nil {
		return err
	}
	const usualOperands, mostAhead = 4, 1 << 12 // of a line; lines, which may prove blank
	f, lines := b.f, min(max(body.end-body.first, 0), mostAhead)
	f.Instrs, f.Operands = slices.Grow(f.Instrs, lines), slices.Grow(f.Operands, usualOperands*lines)
	f.Lines, f.Comments = slices.Grow(f.Lines, lines), slices.Grow(f.Comments, lines)
	for at := body.first; at < body.end; at++ {
		if err := b.readLine(strings.TrimSpace(b.lines[at]), at); err != nil {
			return b.errorAt(at, "%v", err)
		}
	}
	b.endBlock()
	return nil
}

func isBlank(line string) bool { return line == "" || line[0] == '#' || line[0] == ';' }

// numberBlocks finds the labels ahead, as a branch may name a later one.
func (b *bodyReader) numberBlocks(body lineRange) error {
	b.blocks = map[uint32]machine.BlockID{}
	for at := body.first; at < body.end; at++ {
		line := strings.TrimSpace(b.lines[at])
		label, isLabel := strings.CutPrefix(line, "bb.")
		if !isLabel {
			if len(b.blocks) == 0 && !isBlank(line) {
				b.blocks[0] = 0 // the entry needs no label
			}
			continue
		}
		number, _, err := leadingNumber(label)
		if err != nil {
			return b.errorAt(at, "a block's label needs a number")
		}
		if _, isTaken := b.blocks[number]; isTaken {
			return b.errorAt(at, "bb.%d is defined twice", number)
		}
		b.blocks[number] = machine.BlockID(len(b.blocks))
	}
	return nil
}

func (b *bodyReader) readLine(line string, at int) error {
	if isBlank(line) {
		b.readResult(line)
		return nil
	}
	if label, isLabel := strings.CutPrefix(line, "bb."); isLabel {
		number, _, _ := leadingNumber(label)
		b.beginBlock(number)
		return nil
	}
	if len(b.f.Blocks) == 0 {
		b.beginBlock(0)
	}
	if list, ok := strings.CutPrefix(line, "successors:"); ok {
		return b.readSuccessors(list)
	}
	// The instructions of a bundle run in order, so it means nothing here.
	if line == "}" || strings.HasPrefix(line, "BUNDLE") || strings.HasPrefix(line, "liveins:") {
		return nil
	}
	return b.readInstr(strings.TrimSuffix(line, " {"), at)
}

func (b *bodyReader) readResult(comment string) {
	if !strings.HasPrefix(comment, "; result ") {
		return
	}
	var result Result
	var number uint32
	const form = "; result %s of bb.%d is %%%d"
	if _, err := fmt.Sscanf(comment, form, &result.Value, &result.Block, &number); err != nil {
		return // it is some other comment
	}
	if b.f.Results == nil {
		b.f.Results = map[Result]uint32{}
	}
	b.f.Results[result] = number
}

func (b *bodyReader) current() machine.BlockID { return machine.BlockID(len(b.f.Blocks) - 1) }

func (b *bodyReader) beginBlock(number uint32) {
	b.endBlock()
	at := uint32(len(b.f.Instrs))
	empty := machine.Span[machine.Instr]{Start: at, End: at}
	b.f.Blocks = append(b.f.Blocks, machine.Block{Number: number, Head: empty, Body: empty})
	b.listsSuccessors = false
}

func (b *bodyReader) readSuccessors(list string) error {
	list, _, _ = strings.Cut(list, ";")
	var edges []machine.Edge
	for list = strings.TrimSpace(list); list != ""; {
		var item string
		item, list = cutItem(list)
		target, err := b.reference(strings.TrimPrefix(item, "%"))
		if err != nil || target.Kind != machine.BlockRef {
			return fmt.Errorf("the successor %q is not a block of the function", item)
		}
		edges = append(edges, machine.Edge{To: target.Block(), Probability: dag.UnknownProbability})
	}
	b.f.SetSuccessors(b.current(), edges...)
	b.listsSuccessors = true
	return nil
}

// endBlock works out the successors of a block that lists none, as llc does.
func (b *bodyReader) endBlock() {
	f, block := b.f, b.current()
	if block < 0 || b.listsSuccessors {
		return
	}
	var edges []machine.Edge
	add := func(to machine.BlockID) {
		if edge := (machine.Edge{To: to, Probability: dag.UnknownProbability}); !slices.Contains(edges, edge) {
			edges = append(edges, edge)
		}
	}
	body := f.Body(block)
	for i := range body {
		for _, o := range f.OperandsOf(&body[i]) {
			if o.Kind == machine.BlockRef {
				add(o.Block())
			}
		}
	}
	if int(block)+1 < len(b.blocks) && (len(body) == 0 || fallsThrough(f.NameOf(body[len(body)-1].Op))) {
		add(block + 1)
	}
	f.SetSuccessors(block, edges...)
}

func fallsThrough(opcode string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(opcode, prefix) }
	return !slices.ContainsFunc([]string{"S_BRANCH", "S_ENDPGM", "S_SETPC", "SI_RETURN", "SI_TCRETURN"}, starts)
}

func (b *bodyReader) readInstr(text string, at int) error {
	comment := ""
	if start := indexOutside(text, ';'); start < len(text) {
		text, comment = text[:start], strings.TrimSpace(text[start+1:])
	}
	if strings.Contains(text, "::") { // which is far quicker to look for
		text, _, _ = strings.Cut(text, " :: ")
	}
	b.operands = b.operands[:0]
	if equals := indexOutside(text, '='); equals < len(text) {
		if err := b.readOperands(text[:equals], machine.Result); err != nil {
			return err
		}
		text = text[equals+1:]
	}
	opcode, text, err := cutOpcode(text)
	if err != nil {
		return err
	}
	if err := b.readOperands(text, machine.Input); err != nil {
		return err
	}
	b.f.Lines, b.f.Comments = append(b.f.Lines, int32(at+1)), append(b.f.Comments, comment)
	return b.addInstr(opcode)
}

// cutOpcode skips flags such as nuw, which come before the opcode and are in lower case.
func cutOpcode(text string) (opcode, rest string, err error) {
	for rest = text; ; {
		opcode, rest, _ = strings.Cut(strings.TrimSpace(rest), " ")
		switch {
		case opcode == "":
			return "", "", errors.New("expected an opcode")
		case opcode[0] >= 'A' && opcode[0] <= 'Z':
			return opcode, rest, nil
		case opcode[0] < 'a' || opcode[0] > 'z':
			return "", "", fmt.Errorf("expected an opcode, found %q", opcode)
		}
	}
}

func (b *bodyReader) addInstr(opcode string) error {
	f := b.f
	known, isKnown := f.Set.Opcode(opcode)
	in := machine.Instr{Op: known, Node: machine.NoNode}
	if !isKnown || f.Pack(&in, b.operands) != nil {
		var err error
		if in.Op, err = b.foreignOpcode(opcode); err != nil {
			return err
		}
		if err := f.Pack(&in, b.operands); err != nil {
			return err
		}
	}
	f.Instrs = append(f.Instrs, in)
	block := &f.Blocks[b.current()]
	if in.Op == table.Phi && block.Body.Len() == 0 {
		block.Head.End++
		block.Body.Start++
	}
	block.Body.End++
	return nil
}

func (b *bodyReader) foreignOpcode(name string) (machine.Opcode, error) {
	if op, ok := b.foreign[name]; ok {
		return op, nil
	}
	next := len(b.f.Set.Table.Instructions) + len(b.f.Foreign)
	if next > math.MaxUint16 {
		return 0, errors.New("the function has more opcodes than any processor")
	}
	b.foreign[name], b.f.Foreign = machine.Opcode(next), append(b.f.Foreign, name)
	return machine.Opcode(next), nil
}
