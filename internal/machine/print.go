package machine

import (
	"math/bits"
	"strconv"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/irtext"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Style says how a function is written.
type Style struct {
	Indent string
	// WithIR keeps the names of IR values in memory operands. llc rejects a name that its module lacks.
	WithIR bool
	// Comment appends whatever is to end an instruction's line. It may be nil.
	Comment func(buf []byte, in *Instr) []byte
}

// flagNames holds the name of each bit of dag.Flags that an instruction or a rule can have.
var flagNames = [32]string{"nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds",
	"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "nofpexcept"}

// FlagName returns the name of the lowest of some flags.
func FlagName(flags dag.Flags) string { return flagNames[bits.TrailingZeros32(uint32(flags))%32] }

// String returns the function's MIR body.
func (f *Function) String() string { return string(f.AppendBody(nil, Style{WithIR: true})) }

// AppendBody appends the function's blocks in the syntax of a MIR body, one instruction a line.
func (f *Function) AppendBody(buf []byte, style Style) []byte {
	p := printer{Function: f, Style: style, spellings: f.Set.spellingsFor(style.Indent + "  ")}
	if f.Stage == Allocated {
		p.live = newLiveness(f)
	}
	for b := range BlockID(len(f.Blocks)) {
		buf = p.appendBlockHeader(buf, b)
		buf = p.appendLines(buf, f.Head(b))
		buf = p.appendLines(buf, f.Body(b))
	}
	return buf
}

// AppendInstr appends an instruction as a line of MIR, with no indent and no newline.
func (f *Function) AppendInstr(buf []byte, in *Instr) []byte {
	p := printer{Function: f, Style: Style{WithIR: true}, spellings: f.Set.spellingsFor("")}
	return p.close(p.writeInstr(p.open(buf), in))
}

type printer struct {
	*Function
	Style
	spellings *spellings
	buf       []byte    // what has been written before the open pen
	live      *liveness // nil unless the function is allocated
}

func (p *printer) appendBlockHeader(buf []byte, b BlockID) []byte {
	buf = append(append(buf, p.Indent...), "bb."...)
	buf = append(AppendNumber(buf, p.Blocks[b].Number), ":\n"...)
	if successors := p.Successors(b); len(successors) > 0 || p.seemsToFallThrough(b) {
		buf = append(append(buf, p.Indent...), "  successors:"...)
		for i, edge := range successors {
			buf = p.AppendOperand(appendSeparator(buf, i == 0), edge.To.Operand())
			if edge.Probability != dag.UnknownProbability {
				buf = strconv.AppendUint(append(buf, "(0x"...), uint64(edge.Probability), 16)
				buf = append(buf, ')')
			}
		}
		buf = append(buf, '\n')
	}
	if liveIns := p.liveIns(b); len(liveIns) > 0 {
		buf = append(append(buf, p.Indent...), "  liveins:"...)
		for i, in := range liveIns {
			buf = p.AppendOperand(appendSeparator(buf, i == 0), in.Physical)
		}
		buf = append(buf, '\n')
	}
	return buf
}

func (p *printer) liveIns(b BlockID) []LiveIn {
	switch {
	case p.live != nil:
		return p.live.enter(b)
	case b == 0:
		return p.LiveIns
	}
	return nil
}

// seemsToFallThrough reports whether llc, if it is not told a block's successors, would take the
// next block for one.
func (f *Function) seemsToFallThrough(b BlockID) bool {
	if int(b) == len(f.Blocks)-1 {
		return false
	}
	body := f.Body(b)
	return len(body) == 0 || f.Describe(body[len(body)-1].Op).Properties&table.Terminator == 0
}

// appendSeparator appends what goes before an item of a list.
func appendSeparator(buf []byte, isFirst bool) []byte {
	if isFirst {
		return append(buf, ' ')
	}
	return append(buf, ", "...)
}

// appendInRole appends an operand with the words for its role.
func (f *Function) appendInRole(buf []byte, o Operand) []byte {
	if o.Role == Input {
		return f.AppendOperand(buf, o)
	}
	switch o.Role & (Implicit | Result) {
	case Implicit:
		buf = append(buf, "implicit "...)
	case Implicit | Result:
		buf = append(buf, "implicit-def "...)
	}
	if o.Role&Undefined != 0 {
		buf = append(buf, "undef "...)
	}
	if o.Role&EarlyClobber != 0 {
		buf = append(buf, "early-clobber "...)
	}
	buf = f.AppendOperand(buf, o)
	if o.Kind == Virtual && o.Role&(Result|Undefined) != 0 {
		buf = append(append(buf, ':'), f.Set.ClassName(f.Regs[o.Value].Class)...)
	}
	return buf
}

// AppendOperand appends an operand as MIR writes it, less its role: "%5.sub0", "24", "%stack.0".
func (f *Function) AppendOperand(buf []byte, o Operand) []byte {
	switch o.Kind {
	case Virtual:
		buf = AppendNumber(append(buf, '%'), f.Number(o.Reg()))
		if o.Size != 0 {
			buf = append(append(buf, '.'), f.Set.Names.SubRegister(o.Part)...)
		}
		return buf
	case Immediate:
		return AppendSigned(buf, int64(o.Value))
	case WideImmediate:
		return AppendSigned(buf, f.Wide[o.Value])
	case Physical:
		return f.Set.Names.AppendRegister(append(buf, '$'), o)
	case SubRegIndex:
		return append(append(buf, "%subreg."...), f.Set.Names.SubRegister(o.Part)...)
	case BlockRef:
		return AppendNumber(append(buf, "%bb."...), f.Blocks[o.Value].Number)
	case FrameIndex:
		if o.Value < 0 {
			return AppendNumber(append(buf, "%fixed-stack."...), FixedStackID(f.Stack, o.Value))
		}
		return AppendNumber(append(buf, "%stack."...), uint32(o.Value))
	case RegisterMask:
		return append(buf, f.Set.Names.Mask(f.Symbols[o.Value].Name)...)
	}
	return f.appendSymbol(buf, o)
}

// FixedStackID returns the number by which MIR knows the fixed stack object with a negative frame
// index. As in LLVM, the lowest index is 0.
func FixedStackID(stack []dag.StackObject, index int32) uint32 {
	lowest := index
	for i := range stack {
		lowest = min(lowest, stack[i].Index)
	}
	return uint32(index - lowest)
}

func (f *Function) appendSymbol(buf []byte, o Operand) []byte {
	symbol := &f.Symbols[o.Value]
	if symbol.TargetFlags != 0 {
		buf = append(buf, "target-flags("...)
		buf = append(buf, f.Set.Names.SymbolFlag(symbol.TargetFlags)...)
		buf = append(buf, ") "...)
	}
	if o.Kind == External {
		buf = append(append(buf, '&'), irtext.Name(symbol.Name)...)
	} else {
		buf = append(append(buf, '@'), symbol.Name...)
	}
	switch {
	case symbol.Offset > 0:
		buf = strconv.AppendInt(append(buf, " + "...), symbol.Offset, 10)
	case symbol.Offset < 0:
		buf = strconv.AppendUint(append(buf, " - "...), uint64(-symbol.Offset), 10)
	}
	return buf
}
