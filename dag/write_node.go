package dag

import (
	"math"
	"strconv"
)

// NodeName returns a node's id as the input wrote it, such as "t12" or "0x55e1c2a407e0", or "t" and
// its index if it was not read from text. The name of a leaf is its inline text.
func (f *Function) NodeName(id NodeID) string { return string(f.AppendNodeName(nil, id)) }

// AppendNodeName appends what [Function.NodeName] returns.
func (f *Function) AppendNodeName(buf []byte, id NodeID) []byte {
	return formatter{f: f}.appendName(buf, id)
}

// NodeString returns a node's whole line, with the names that NodeName gives.
func (f *Function) NodeString(id NodeID) string {
	if f.Node(id).Op.IsLeaf() {
		return f.NodeName(id)
	}
	return string(formatter{f: f}.appendLine(nil, id, false))
}

func (f *Function) valueName(v Value) string { return string(formatter{f: f}.appendValue(nil, v)) }

// formatter writes nodes in LLVM's dump syntax.
type formatter struct {
	f       *Function
	numbers []int32 // by NodeID, the number after the t; nil to use the input's names
}

func (w formatter) appendName(buf []byte, id NodeID) []byte {
	f := w.f
	switch n := f.Node(id); {
	case n.Op.IsLeaf():
		return w.appendLeafDetail(w.appendInline(buf, n), n)
	case w.numbers != nil:
		return appendNumber(buf, "t", int64(w.numbers[id]))
	case int(id) >= len(f.Origins):
		return appendNumber(buf, "t", int64(id))
	case f.Origins[id].ID == noID:
		return w.appendInline(buf, n)
	case !f.Origins[id].Hex:
		return appendNumber(buf, "t", int64(f.Origins[id].ID))
	}
	return append(buf, label{f.Origins[id].ID, f.Origins[id].Hex}.String()...)
}

func (w formatter) appendInline(buf []byte, n *Node) []byte {
	return appendTypes(append(append(buf, w.f.OpName(n.Op)...), ':'), n)
}

func (w formatter) appendValue(buf []byte, v Value) []byte {
	if buf = w.appendName(buf, v.Node()); v.Result() > 0 {
		buf = appendNumber(buf, ":", int64(v.Result()))
	}
	return buf
}

func appendTypes(buf []byte, n *Node) []byte {
	for i, t := range n.Types {
		if i > 0 && t != NoType {
			buf = append(buf, ',')
		}
		if i == 0 || t != NoType {
			buf = append(buf, t.String()...)
		}
	}
	return buf
}

// appendLine appends an inner node's line. With markUniform, a uniform node says that it is.
func (w formatter) appendLine(buf []byte, id NodeID, markUniform bool) []byte {
	f := w.f
	n := f.Node(id)
	name := f.OpName(n.Op)
	if n.Op == Add && n.Flags&PointerAdd != 0 {
		name = "ptradd"
	}
	buf = append(w.appendName(buf, id), ": "...)
	buf = append(append(appendTypes(buf, n), " = "...), name...)
	for _, flag := range flagNames {
		if n.Flags&flag.value != 0 {
			buf = append(append(buf, ' '), flag.name...)
		}
	}
	buf = w.appendDetail(buf, n)
	if n.Divergent() {
		buf = append(buf, " # D:1"...)
	} else if markUniform {
		buf = append(buf, " # D:0"...)
	}
	operands, idAt := f.Operands(n), -1
	if isIntrinsic(name) {
		idAt = f.firstValue(n)
	}
	separator := " "
	for i := range len(operands) + 1 {
		if i == idAt {
			buf, separator = append(append(buf, separator...), "TargetConstant:i64<0>"...), ", "
		}
		if i < len(operands) {
			buf, separator = w.appendValue(append(buf, separator...), operands[i]), ", "
		}
	}
	return buf
}

func (w formatter) appendDetail(buf []byte, n *Node) []byte {
	switch m := w.f.MemOperand(n); {
	case m != nil:
		words := w.f.Ops.Conventions.MemFlagWords
		if buf = m.Append(append(buf, '<'), words, true); m.Second != nil {
			buf = m.Second.Append(append(buf, ' '), words, true)
		}
		if m.Extension != NoExtension {
			buf = append(buf, ", "+nameOf(extensionNames[:], m.Extension)+m.Type.String()...)
		}
		return append(buf, '>')
	case n.Op == VectorShuffle:
		separator := "<"
		for _, lane := range w.f.mask(n) {
			if lane < 0 {
				buf = append(buf, separator+"u"...)
			} else {
				buf = appendNumber(buf, separator, int64(lane))
			}
			separator = ","
		}
		return append(buf, '>')
	case n.Op == AssertAlign:
		return append(appendNumber(buf, "<", int64(max(n.detail, 1))), '>')
	case w.f.OpName(n.Op) == addrSpaceCastName:
		return append(appendNumber(appendNumber(buf, "[", int64(n.detail>>8)), " -> ", int64(n.detail&0xff)), ']')
	}
	return buf
}

func (w formatter) appendLeafDetail(buf []byte, n *Node) []byte {
	f, bits := w.f, n.Bits()
	switch n.Op {
	case Constant, TargetConstant, FrameIndex, TargetFrameIndex:
		return append(appendNumber(buf, "<", bits), '>')
	case ConstantFP, TargetConstantFP:
		return append(appendFloat(append(buf, '<'), uint64(bits), n.Types[0]), '>')
	case Register:
		return f.appendReg(append(buf, ' '), Reg(bits))
	case BasicBlock:
		return append(f.appendBlock(append(buf, '<'), BlockID(bits)), '>')
	case ValueType:
		if t := Type(bits); t != NoType {
			return append(buf, ":"+t.String()...)
		}
		return appendNumber(buf, ":i", int64(n.Width()))
	case GlobalAddress, TargetGlobalAddress, ExternalSymbol, TargetExternalSymbol, RegisterMask, Metadata:
		return appendSymbol(buf, n.Op, f.Symbols[bits])
	}
	return buf
}

func appendSymbol(buf []byte, op Op, s Symbol) []byte {
	switch {
	case op == GlobalAddress || op == TargetGlobalAddress:
		buf = append(appendPointerType(append(buf, '<'), s.Space), " @"+s.Name+"> "...)
		if s.Offset > 0 {
			buf = append(buf, "+ "...)
		}
		buf = appendNumber(buf, "", s.Offset)
	case op == ExternalSymbol || op == TargetExternalSymbol:
		buf = append(buf, "'"+s.Name+"'"...)
	case s.Name == "":
	case op == RegisterMask:
		buf = append(buf, "<"+s.Name+">"...)
	default:
		buf = append(buf, `<"`+s.Name+`">`...)
	}
	if s.TargetFlags != 0 {
		buf = append(appendNumber(buf, " [TF=", int64(s.TargetFlags)), ']')
	}
	return buf
}

func appendPointerType(buf []byte, space AddrSpace) []byte {
	if buf = append(buf, "ptr"...); space != 0 {
		buf = append(appendNumber(buf, " addrspace(", int64(space)), ')')
	}
	return buf
}

// appendFloat uses LLVM's seven-digit decimal where that names the value exactly.
func appendFloat(buf []byte, bits uint64, t Type) []byte {
	value := math.Float64frombits(bits)
	if t == F32 {
		value = float64(math.Float32frombits(uint32(bits)))
	}
	if (t == F32 || t == F64) && !math.IsInf(value, 0) {
		decimal := strconv.FormatFloat(value, 'e', 6, 64)
		parsed, err := strconv.ParseFloat(decimal, t.Bits())
		if err == nil && parsed == value && !mayBeRounded([]byte(decimal), value, t) {
			return append(buf, decimal...)
		}
	}
	return append(strconv.AppendUint(append(buf, "APFloat("...), bits, 10), ')')
}

func (f *Function) appendReg(buf []byte, r Reg) []byte {
	if r.IsVirtual() {
		return appendNumber(buf, "%", int64(f.Regs[r].Number))
	}
	return append(append(buf, '$'), f.PhysicalName(r)...)
}

func (f *Function) appendBlock(buf []byte, id BlockID) []byte {
	return appendNumber(buf, "%bb.", int64(f.Blocks[id].Number))
}
