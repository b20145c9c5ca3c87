package encode

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// printer writes assembly text. It works the fields out as the encoder does.
type printer struct {
	*Encoder
	buf         []byte
	labelPrefix string
	// separator goes before the next operand.
	separator string
	// unprinted are the relocations of the symbols that are still to come.
	unprinted []Relocation
}

// AppendText appends the assembly text of the function that was encoded last: its instructions, and
// a label for each block that a branch names. A label is the prefix and the block's number.
func (e *Encoder) AppendText(buf []byte, u *unit.Unit, labelPrefix string) []byte {
	p := printer{Encoder: e, buf: buf, labelPrefix: labelPrefix, unprinted: e.relocations}
	isTarget := make([]bool, len(u.Blocks))
	for _, b := range e.branches {
		isTarget[b.to] = true
	}
	for b := range u.NumBlocks() {
		if isTarget[b] {
			p.label(b)
			p.text(":\n")
		}
		for body := u.Body(b); len(body) > 0; {
			body = body[p.line(body):]
		}
	}
	return p.buf
}

// line prints the first of some instructions, and returns how many of them that took.
func (p *printer) line(instrs []machine.Instr) (count int) {
	if !p.moveTo(&instrs[0]) {
		return 1
	}
	p.text("\t")
	defer p.text("\n")
	if p.modifier(isa.Paired) != 0 {
		p.pair(instrs)
		return 2
	}
	p.begin(p.mnemonic(p.info) + p.encodingSuffix())
	switch format := p.info.Format; {
	case format <= isa.SOPP:
		p.scalarOperands()
	case format == isa.SMEM:
		p.scalarLoadOperands()
	case format <= isa.MAI:
		p.vectorOperands()
	case format == isa.DS:
		p.dsOperands()
	case format <= isa.MTBUF:
		p.bufferOperands()
	default:
		p.flatOperands()
	}
	return 1
}

func (p *printer) text(s string) { p.buf = append(p.buf, s...) }

func (p *printer) begin(mnemonic string) {
	p.text(mnemonic)
	p.separator = " "
}

// item prints the next of the operands that commas separate.
func (p *printer) item(s string) {
	p.text(p.separator)
	p.text(s)
	p.separator = ", "
}

// flag prints a word after the operands, if it applies.
func (p *printer) flag(applies bool, word string) {
	if applies {
		p.text(" " + word)
	}
}

// named prints the immediate in a slot as name:value, unless it is absent or zero.
func (p *printer) named(name string, slot isa.Slot) {
	if p.info.Has(slot) && p.operand(slot).Value != 0 {
		p.buf = fmt.Appendf(p.buf, " %s:%d", name, p.operand(slot).Value)
	}
}

// slots prints the operands in those of some slots that the instruction has.
func (p *printer) slots(slots ...isa.Slot) {
	for _, slot := range slots {
		if p.info.Has(slot) {
			p.item("")
			p.value(p.info.Slot[slot])
		}
	}
}

// slotOr prints the operand in a slot, or a word if there is none.
func (p *printer) slotOr(slot isa.Slot, absent string) {
	if p.slots(slot); !p.info.Has(slot) {
		p.item(absent)
	}
}

func (p *printer) value(at int8) {
	switch o := p.operands[at]; o.Kind {
	case machine.Physical:
		p.register(o)
	case machine.BlockRef:
		p.label(o.Block())
	case machine.Global, machine.External:
		p.address(o)
	default:
		n, _ := p.u.Int(o)
		p.number(p.info.Operands[at].Imm, n)
	}
}

func (p *printer) label(b machine.BlockID) {
	p.buf = AppendSymbol(p.buf, p.labelPrefix+strconv.Itoa(int(p.u.Blocks[b].Number)))
}

func (p *printer) address(o machine.Operand) {
	symbol, addend := &p.u.Symbols[o.Value], p.unprinted[0].Addend
	p.unprinted = p.unprinted[1:]
	if name := irmodule.PlainName(symbol.Name); !needsQuotes(name) && looksLikeRegister(name) {
		p.text(`"` + name + `"`)
	} else {
		p.buf = AppendSymbol(p.buf, name)
	}
	p.text(p.referenceOf(symbol.TargetFlags).suffix)
	if addend != 0 {
		p.buf = fmt.Appendf(p.buf, "%+d", addend)
	}
}

var reservedStems = strings.Fields(`v s a m acc ttmp vcc vccz exec execz scc null off flat xnack src shared private
	pops lds tba tma pc abs neg sext lit`)

// looksLikeRegister reports whether an assembler could take a symbol in an operand for something else.
func looksLikeRegister(name string) bool {
	stem, _, _ := strings.Cut(strings.TrimRight(name, "0123456789"), "_")
	return slices.Contains(reservedStems, stem)
}

// inlineFloats are the texts of the codes from isa.FirstFloatCode on.
var inlineFloats = [...]string{"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"}

// assemblerFloats respells the floats that an assembler does not read as Go writes them.
var assemblerFloats = strings.NewReplacer("+Inf", "1e999", "Inf", "1e999", "-0e+00", "-0.0")

// number prints a constant as an operand of a kind reads it.
func (p *printer) number(kind isa.ImmKind, n int64) {
	switch code := isa.ConstantCode(kind, n); {
	case code == isa.LiteralCode && kind == isa.ImmF64 && !math.IsNaN(math.Float64frombits(uint64(n))):
		// Only in this form may it have a sign modifier.
		p.text(assemblerFloats.Replace(strconv.FormatFloat(math.Float64frombits(uint64(n)), 'e', -1, 64)))
	case code == isa.LiteralCode && kind == isa.ImmI16 && isa.IsInline(isa.ImmF16, n):
		p.buf = fmt.Appendf(p.buf, "lit(%#x)", uint16(n)) // an assembler takes the exponent of ldexp for a float
	case code == isa.LiteralCode:
		literal, _ := isa.Literal(kind, n)
		p.buf = fmt.Appendf(p.buf, "%#x", literal)
	case code < isa.FirstFloatCode:
		p.buf = strconv.AppendInt(p.buf, isa.Narrow(kind, n), 10)
	case isa.IsInv2Pi(kind, n) && n>>32 > 0:
		p.text("0.15915494309189532")
	default:
		p.text(inlineFloats[code-isa.FirstFloatCode])
	}
}

func (p *printer) register(o machine.Operand) {
	prefix, first := "s", o.PhysReg()
	switch {
	case isa.IsAGPR(first):
		prefix, first = "a", first-isa.AGPR0
	case isa.IsVGPR(first):
		prefix, first = "v", first-isa.VGPR0
	case first >= isa.TTMP0 && first < isa.M0:
		prefix, first = "ttmp", first-isa.TTMP0
	case first >= isa.MaxSGPRs:
		p.specialRegister(o)
		return
	}
	switch words := o.NumWords(); {
	case words > 1:
		p.buf = fmt.Appendf(p.buf, "%s[%d:%d]", prefix, first, int(first)+words-1)
	case o.Size == 1 && prefix == "v" && p.info.Format <= isa.VOP3: // in other formats the opcode picks the half
		p.buf = fmt.Appendf(p.buf, "v%d.%c", first, "lh"[o.Offset])
	default:
		p.buf = strconv.AppendInt(append(p.buf, prefix...), int64(first), 10)
	}
}

// specialRegister prints a register that has a name, which is mostly the one that it has in MIR.
func (p *printer) specialRegister(o machine.Operand) {
	name := string(p.set.Machine.Names.AppendRegister(nil, o.PhysReg().Words(o.NumWords())))
	switch {
	case o.PhysReg() == isa.Null:
		name = "null"
	case strings.HasPrefix(name, "src_"):
		name = strings.TrimSuffix(name, "_lo")
	}
	p.text(strings.Replace(name, "flat_scr", "flat_scratch", 1))
}
