package mir

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// annotations start the items that MIR lists among the operands, but that are none.
var annotations = []string{"debug-", "pre-instr-symbol", "post-instr-symbol", "pcsections", "mmra"}

func isAnnotation(item string) bool {
	starts := func(prefix string) bool { return item[0] == prefix[0] && strings.HasPrefix(item, prefix) }
	return startsWord(item) && slices.ContainsFunc(annotations, starts)
}

func startsWord(text string) bool { return text != "" && text[0] >= 'a' }

func (b *bodyReader) readOperands(list string, role machine.Role) error {
	for list = strings.TrimSpace(list); list != ""; {
		if role == machine.Input {
			list = b.readPlainInputs(list)
		}
		var item string
		if item, list = cutItem(list); isAnnotation(item) {
			continue
		}
		o, err := b.rememberedOperand(item)
		switch {
		case err != nil:
			return fmt.Errorf("operand %q: %w", item, err)
		case role == machine.Result && !o.IsRegister():
			return fmt.Errorf("the result %q is not a register", item)
		case len(b.operands) == MaxOperands:
			return fmt.Errorf("more than %d operands", MaxOperands)
		}
		o.Role |= role
		b.operands = append(b.operands, o)
	}
	return nil
}

// readPlainInputs reads the digits and the bare virtual registers at the start of a list, which most
// operands are. It leaves at least one item.
func (b *bodyReader) readPlainInputs(list string) (rest string) {
	for len(b.operands) < MaxOperands {
		digits, isRegister := strings.CutPrefix(list, "%")
		number, after, err := leadingNumber(digits)
		after, isFollowed := strings.CutPrefix(after, ", ")
		if err != nil || !isFollowed || !isRegister && len(digits)-len(after) > len("0, ") {
			break
		}
		o := machine.Imm(int32(number))
		if isRegister {
			o = b.virtual(number).Operand()
		}
		b.operands, list = append(b.operands, machine.Unpacked{Operand: o}), after
	}
	return list
}

// rememberedOperand is operand, which reads only once the few implicit registers that most lines end with.
func (b *bodyReader) rememberedOperand(text string) (o machine.Unpacked, err error) {
	const mostImplicits = 8
	if !strings.HasPrefix(text, "implicit") {
		return b.operand(text)
	}
	for i := range b.implicits {
		if known := &b.implicits[i]; known.text == text {
			return known.Unpacked, nil
		}
	}
	if o, err = b.operand(text); err == nil && o.Kind == machine.Physical && len(b.implicits) < mostImplicits {
		b.implicits = append(b.implicits, spelledOperand{text, o})
	}
	return o, err
}

type spelledOperand struct {
	text string
	machine.Unpacked
}

// roleOf returns what a word before a register says of it.
func roleOf(word string) (role machine.Role, ok bool) {
	switch word {
	case "implicit":
		return machine.Implicit, true
	case "implicit-def":
		return machine.Implicit | machine.Result, true
	case "undef":
		return machine.Undefined, true
	case "early-clobber":
		return machine.EarlyClobber, true
	case "def", "dead", "killed", "internal", "renamable", "debug-use":
		return machine.Input, true
	}
	return machine.Input, false
}

func (b *bodyReader) operand(text string) (o machine.Unpacked, err error) {
	var role machine.Role
	var symbolFlags uint8
	for startsWord(text) {
		word, rest, _ := strings.Cut(text, " ")
		if flags, ok := strings.CutPrefix(word, "target-flags("); ok {
			symbolFlags, _ = b.names.SymbolFlagNamed(strings.TrimSuffix(flags, ")"))
		} else if said, ok := roleOf(word); ok {
			role, o.Dead = role|said, o.Dead || word == "dead"
		} else {
			break
		}
		text = strings.TrimLeft(rest, " ")
	}
	o.Operand, err = b.value(text, symbolFlags)
	o.Role = role
	return o, err
}

func (b *bodyReader) value(text string, symbolFlags uint8) (machine.Operand, error) {
	if text == "" {
		return machine.Operand{}, errors.New("it is empty")
	}
	switch c := text[0]; {
	case c == '%':
		return b.reference(text[1:])
	case c == '$':
		name, _, _ := strings.Cut(text[1:], "(")
		return b.physical(name)
	case c == '@':
		return b.address(machine.Global, text[1:], symbolFlags)
	case c == '&':
		return b.address(machine.External, text[1:], symbolFlags)
	case c == '-' || c >= '0' && c <= '9':
		text, _, _ = strings.Cut(text, " /*")
		n, err := parseInteger(text)
		return b.f.Immediate(n), err
	case strings.HasPrefix(text, "<mcsymbol"):
		return b.symbol(machine.External, dag.Symbol{Name: text}), nil
	}
	// Whatever else there is, such as metadata, is like a mask in that it has only a name.
	return b.symbol(machine.RegisterMask, dag.Symbol{Name: text}), nil
}

func (b *bodyReader) symbol(kind machine.Kind, s dag.Symbol) machine.Operand {
	b.f.Symbols = append(b.f.Symbols, s)
	return machine.Operand{Kind: kind, Value: int32(len(b.f.Symbols) - 1)}
}

func (b *bodyReader) address(kind machine.Kind, text string, flags uint8) (o machine.Operand, err error) {
	end := indexOutside(text, ' ')
	s := dag.Symbol{Name: text[:end], TargetFlags: flags}
	if offset := strings.ReplaceAll(text[end:], " ", ""); offset != "" {
		s.Offset, err = parseInteger(offset)
	}
	return b.symbol(kind, s), err
}

// The names that stand for the stack's registers until LLVM has chosen those.
const (
	someResource     = "private_rsrc_reg"
	someStackPointer = "sp_reg"
)

// Settle returns the register that a name stands for, which for most is the name itself.
func (i *Info) Settle(name string) string {
	chosen, usual := name, ""
	switch name {
	case someResource:
		chosen, usual = i.Resource, "sgpr0_sgpr1_sgpr2_sgpr3"
	case someStackPointer:
		chosen, usual = i.StackPointer, "sgpr32"
	}
	if chosen == name {
		return cmp.Or(usual, name)
	}
	return cmp.Or(chosen, usual)
}

// StackRegisters returns the names of the scratch buffer's descriptor and of the stack pointer.
func (i *Info) StackRegisters() (resource, pointer string) {
	return i.Settle(someResource), i.Settle(someStackPointer)
}

func (b *bodyReader) physical(name string) (machine.Operand, error) {
	settled := b.f.Settle(name)
	o, ok := b.physicals[settled]
	if ok {
		return o, nil
	}
	if o, ok = b.names.Register(settled); !ok {
		return o, fmt.Errorf("there is no register $%s", name)
	}
	b.physicals[strings.Clone(settled)] = o
	return o, nil
}

// reference reads what follows a %.
func (b *bodyReader) reference(text string) (machine.Operand, error) {
	kind, rest := "", text
	if text != "" && text[0] > '9' {
		kind, rest, _ = strings.Cut(text, ".")
	}
	if kind == "subreg" {
		part, err := b.part(rest)
		return machine.Operand{Kind: machine.SubRegIndex, Part: part}, err
	}
	number, rest, err := leadingNumber(rest)
	if err != nil {
		return machine.Operand{}, err
	}
	switch kind {
	case "":
		return b.virtualOperand(number, rest)
	case "stack":
		return machine.Operand{Kind: machine.FrameIndex, Value: int32(number)}, nil
	case "fixed-stack":
		if int32(number) < b.fixedObjects {
			return machine.Operand{Kind: machine.FrameIndex, Value: int32(number) - b.fixedObjects}, nil
		}
	case "bb":
		if block, ok := b.blocks[number]; ok {
			return block.Operand(), nil
		}
	}
	return machine.Operand{}, fmt.Errorf("the function has no %s.%d", kind, number)
}

func (b *bodyReader) part(name string) (machine.Part, error) {
	part, ok := b.parts[name]
	if ok {
		return part, nil
	}
	if part, ok = b.names.SubRegisterNamed(name); !ok {
		return part, fmt.Errorf("there is no sub-register %q", name)
	}
	b.parts[strings.Clone(name)] = part
	return part, nil
}

// virtualOperand reads what follows a register's number, such as ".sub0:vreg_64".
func (b *bodyReader) virtualOperand(number uint32, rest string) (o machine.Operand, err error) {
	o = b.virtual(number).Operand()
	rest, _, _ = strings.Cut(rest, "(") // a type, or (tied-def 0)
	part, class, hasClass := strings.Cut(rest, ":")
	if part != "" && part[0] != '.' || strings.Contains(class, " ") {
		return o, fmt.Errorf("unexpected %q after the register", rest)
	}
	if hasClass {
		b.f.Regs[o.Reg()].Class = b.class(class)
	}
	if part != "" {
		o.Part, err = b.part(part[1:])
	}
	return o, err
}

func (b *bodyReader) virtual(number uint32) machine.Reg {
	r := b.registers.get(number)
	if r == machine.NoReg {
		r = b.f.NewReg(0)
		b.registers.set(number, r)
		b.f.Numbers, b.f.NextNumber = append(b.f.Numbers, number), max(b.f.NextNumber, number+1)
	}
	return r
}

// class returns the class of a name. LLVM has many that the set lacks; for one of those, it returns the
// usual class of the bank and the width that the name gives, or 0 if it gives none.
func (b *bodyReader) class(name string) machine.ClassID {
	if id := b.set.ClassNamed(name); id != 0 {
		return id
	}
	_, size, _ := strings.Cut(name, "_")
	bits, _, err := leadingNumber(strings.TrimLeft(size, "abcdefghijklmnopqrstuvwxyz_"))
	switch {
	case err != nil:
		return 0
	case bits == 1:
		return b.set.Mask
	case name[0] == 'v' || name[0] == 'a':
		return b.set.ClassFor(table.Vector, int(bits))
	}
	return b.set.ClassFor(table.Scalar, int(bits))
}

var errNoNumber = errors.New("expected a number")

func leadingNumber(text string) (n uint32, rest string, err error) {
	end, number := 0, uint64(0)
	for ; end < len(text) && text[end]-'0' <= 9 && number <= math.MaxInt32; end++ {
		number = 10*number + uint64(text[end]-'0')
	}
	if end == 0 || number > math.MaxInt32 {
		return 0, "", errNoNumber
	}
	return uint32(number), text[end:], nil
}

// parseInteger accepts both the signed and the unsigned spelling of 64 bits.
func parseInteger(text string) (int64, error) {
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return n, nil
	}
	if n, err := strconv.ParseUint(text, 0, 64); err == nil {
		return int64(n), nil
	}
	return 0, errors.New("expected a 64-bit integer")
}

// indexOutside returns the first place where s has a byte outside quotes and parentheses, or len(s).
func indexOutside(s string, wanted byte) int {
	first := strings.IndexByte(s, wanted)
	if first < 0 {
		return len(s)
	}
	if !nests(s[:first]) {
		return first
	}
	depth, quote := 0, byte(0)
	for i := range len(s) {
		switch c := s[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == wanted && depth == 0:
			return i
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return len(s)
}

// nests reports whether some text has a quote or a parenthesis.
func nests(text string) bool {
	for i := range len(text) {
		if c := text[i]; c <= ')' && (c >= '\'' || c == '"') || c == '`' {
			return true
		}
	}
	return false
}

// cutItem returns what lies before the first comma of a list, trimmed, and what follows it.
func cutItem(list string) (item, rest string) {
	end := indexOutside(list, ',')
	return strings.TrimSpace(list[:end]), strings.TrimPrefix(list[min(end+1, len(list)):], " ")
}
