package mir

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func (p *parser) bodyLine(content string) error {
	f := p.function
	if label, ok := strings.CutPrefix(content, "bb."); ok {
		number, _, err := leadingNumber(label)
		if err != nil {
			return p.errorf("a block's label needs a number")
		}
		f.Blocks = append(f.Blocks, Block{Number: number})
		return nil
	}
	// The instructions of a bundle run in order, so its braces mean nothing here.
	content = strings.TrimSuffix(content, " {")
	if content == "}" || strings.HasPrefix(content, "successors:") || strings.HasPrefix(content, "liveins:") {
		return nil
	}
	if len(f.Blocks) == 0 {
		f.Blocks = append(f.Blocks, Block{})
	}
	instr, err := f.parseInstr(content)
	if err != nil {
		return p.errorf("%v", err)
	}
	instr.Line = p.at + 1
	block := &f.Blocks[len(f.Blocks)-1]
	block.Instrs = append(block.Instrs, instr)
	return nil
}

func (f *Function) parseInstr(text string) (Instr, error) {
	var instr Instr
	if at := indexOutside(text, ";"); at < len(text) {
		text, instr.Comment = text[:at], strings.TrimSpace(text[at+1:])
	}
	text, _, _ = strings.Cut(text, " :: ")
	var defs []string
	if at := indexOutside(text, "="); at < len(text) {
		defs, text = splitList(text[:at]), text[at+1:]
	}
	// Flags such as nuw come before the opcode, and are in lower case.
	for instr.Opcode == "" || instr.Opcode[0] >= 'a' && instr.Opcode[0] <= 'z' {
		if instr.Opcode, text, _ = strings.Cut(strings.TrimSpace(text), " "); instr.Opcode == "" {
			return instr, errors.New("expected an opcode")
		}
	}
	if instr.Opcode[0] < 'A' || instr.Opcode[0] > 'Z' {
		return instr, fmt.Errorf("expected an opcode, found %q", instr.Opcode)
	}
	items := append(defs, splitList(text)...)
	if len(items) > MaxOperands {
		return instr, fmt.Errorf("more than %d operands", MaxOperands)
	}
	for i, item := range items {
		if strings.HasPrefix(item, "debug-") {
			continue
		}
		operand, implicit, err := f.parseOperand(item)
		switch {
		case err != nil:
			return instr, fmt.Errorf("operand %q: %w", item, err)
		case i < len(defs) && operand.Kind != Virtual && operand.Kind != Physical:
			return instr, fmt.Errorf("the result %q is not a register", item)
		case i < len(defs):
			operand.IsDef = true
			instr.Defs = append(instr.Defs, operand)
		case implicit:
			instr.Implicit = append(instr.Implicit, operand)
		default:
			instr.Uses = append(instr.Uses, operand)
		}
	}
	return instr, nil
}

var registerFlags = []string{
	"implicit", "implicit-def", "def", "dead", "killed", "undef", "internal", "early-clobber", "renamable",
}

func (f *Function) parseOperand(text string) (o Operand, implicit bool, err error) {
	for {
		word, rest, _ := strings.Cut(text, " ")
		if flags, ok := strings.CutPrefix(word, "target-flags("); ok {
			o.TargetFlags = strings.TrimSuffix(flags, ")")
		} else if !slices.Contains(registerFlags, word) {
			break
		}
		implicit = implicit || strings.HasPrefix(word, "implicit")
		o.IsDef = o.IsDef || word == "implicit-def" || word == "def"
		text = strings.TrimLeft(rest, " ")
	}
	if text == "" {
		return o, false, errors.New("it is empty")
	}
	switch c := text[0]; {
	case c == '%':
		err = f.parseReference(&o, text[1:])
	case c == '$':
		o.Kind = Physical
		o.Name, _, _ = strings.Cut(text[1:], "(")
	case c == '@' || c == '&':
		end := indexOutside(text, " ")
		o.Kind, o.Name = Global, text[1:end]
		if offset := strings.ReplaceAll(text[end:], " ", ""); offset != "" {
			o.Number, err = parseInteger(offset)
		}
	case c == '-' || c >= '0' && c <= '9':
		text, _, _ = strings.Cut(text, " /*")
		o.Number, err = parseInteger(text)
	default:
		o.Kind, o.Name = Other, text
	}
	return o, implicit, err
}

var numberedKinds = []struct {
	prefix string
	kind   OperandKind
}{{"bb.", BlockRef}, {"stack.", StackRef}, {"fixed-stack.", FixedRef}}

// parseReference reads what follows a %.
func (f *Function) parseReference(o *Operand, text string) (err error) {
	if sub, ok := strings.CutPrefix(text, "subreg."); ok {
		o.Kind, o.Sub = SubRegIndex, sub
		return nil
	}
	for _, numbered := range numberedKinds {
		if rest, ok := strings.CutPrefix(text, numbered.prefix); ok {
			o.Kind = numbered.kind
			o.Number, _, err = leadingNumber(rest)
			return err
		}
	}
	o.Kind = Virtual
	if o.Number, text, err = leadingNumber(text); err != nil {
		return err
	}
	text, _, _ = strings.Cut(text, "(") // a type, or (tied-def 0)
	sub, class, hasClass := strings.Cut(text, ":")
	if sub != "" && sub[0] != '.' || strings.Contains(class, " ") {
		return fmt.Errorf("unexpected %q after the register", text)
	}
	o.Sub = strings.TrimPrefix(sub, ".")
	if hasClass {
		f.Classes[VirtualReg(o.Number)] = class
	}
	return nil
}

func leadingNumber(text string) (n int64, rest string, err error) {
	rest = strings.TrimLeft(text, "0123456789")
	if n, err = strconv.ParseInt(text[:len(text)-len(rest)], 10, 64); err != nil {
		return 0, "", errors.New("expected a number")
	}
	return n, rest, nil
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
