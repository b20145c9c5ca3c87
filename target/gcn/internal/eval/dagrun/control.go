package dagrun

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

var nothing = always(0, func(*node) func() { return nil })

var controlNodes = map[string]compiler{
	"EntryToken": nothing, "TokenFactor": nothing, "DUMMY_CHAIN": nothing, "unreachable": nothing,
	"callseq_start": nothing, "callseq_end": nothing, "lifetime.start": nothing, "lifetime.end": nothing,
	"SI_MASKED_UNREACHABLE": nothing,

	"CopyFromReg":    always(1, (*node).copyFromRegister),
	"CopyToReg":      always(2, (*node).copyToRegister),
	"READ_REGISTER":  always(1, (*node).copyFromRegister),
	"WRITE_REGISTER": always(2, (*node).copyToRegister),
	"br":             always(1, func(n *node) func() { return func() { n.branch(0) } }),
	"brcond":         always(2, (*node).uniformBranch),

	"IF":   always(2, func(n *node) func() { return n.narrow(func() wave.Mask { return n.Exec &^ n.condition(n.in[0]) }) }),
	"ELSE": always(2, (*node).otherwise),
	"LOOP": always(2, (*node).loop),

	"SI_IF_BREAK": always(2, (*node).ifBreak),
	"if.break":    always(2, (*node).ifBreak),
	"SI_END_CF":   always(1, (*node).rejoin),
	"end.cf":      always(1, (*node).rejoin),

	"ENDPGM":           transfer(wave.EndEvent, 0),
	"endpgm":           transfer(wave.EndEvent, 0),
	"RET_GLUE":         transfer(wave.ReturnEvent, 0),
	"RETURN_TO_EPILOG": transfer(wave.ReturnEvent, 0),
	"CALL":             transfer(wave.CallEvent, 1),
	"TC_RETURN":        transfer(wave.TailCallEvent, 1),
	"TC_RETURN_GFX":    transfer(wave.TailCallEvent, 1),

	"DENORM_MODE":  always(1, func(n *node) func() { return func() { n.SetDenormals(n.in[0].constant()) } }),
	"s.setreg":     always(2, func(n *node) func() { return n.setRegister(0, 1) }),
	"S_SETREG_B32": always(2, func(n *node) func() { return n.setRegister(1, 0) }),
}

func (n *node) setRegister(fieldAt, valueAt int) func() {
	return func() { n.SetRegister(n.in[fieldAt].constant(), n.required(n.in[valueAt])) }
}

// required returns a scalar that must be defined and the same in every active lane.
func (p *Program) required(v *Value) uint64 {
	x := v.uniform(p.focus)
	if x.undefined != 0 {
		p.Misbehaved |= p.focus
	}
	return x.bits
}

// mask returns a control-flow mask.
func (p *Program) mask(v *Value) wave.Mask {
	return wave.Mask(v.scalar(p.focus.First()).bits) & p.CPU.AllLanes()
}

// condition returns the active lanes in which an i1 is true.
func (p *Program) condition(v *Value) (lanes wave.Mask) {
	for lane := range p.Exec.Lanes() {
		x := v.get(lane, 0, 1)
		lanes |= wave.Mask(x.bits) << lane
		p.Misbehaved |= wave.Mask(x.undefined) << lane
	}
	return lanes
}

// branch leaves for the block that an operand names, unless an earlier branch was taken.
func (n *node) branch(operand int) {
	if !n.branched {
		n.next, n.branched = dag.BlockID(n.operand(operand).Bits()), true
	}
}

func (n *node) uniformBranch() func() {
	return func() {
		taken := n.condition(n.in[0])
		if taken != 0 && taken != n.Exec {
			n.Misbehaved |= taken // the lanes must agree
		}
		if taken != 0 {
			n.branch(1)
		}
	}
}

func (n *node) setMask(m wave.Mask) {
	n.out.broadcast(field{bits: uint64(m)})
	n.out.wholeWave = true
}

// narrow turns some lanes off, and skips to the node's block if none is left.
func (n *node) narrow(waiting func() wave.Mask) func() {
	return func() {
		n.leaving = waiting()
		if n.setMask(n.leaving); n.leaving == n.Exec {
			n.branch(len(n.in) - 1)
		}
	}
}

func (n *node) otherwise() func() {
	rejoin := n.rejoin()
	return n.narrow(func() wave.Mask { rejoin(); return n.Exec &^ n.mask(n.in[0]) })
}

func (n *node) ifBreak() func() {
	return func() { n.setMask(n.condition(n.in[0]) | n.mask(n.in[1])) }
}

func (n *node) loop() func() {
	return func() {
		if n.leaving = n.mask(n.in[0]); n.Exec&^n.leaving != 0 {
			n.branch(1)
		}
	}
}

// rejoin brings waiting lanes back. LLVM does that at the start of the block, wherever the
// node is, if the mask comes from an earlier block.
func (n *node) rejoin() func() {
	if r, ok := n.copiedRegister(n.operand(0)); ok {
		n.block.rejoins = append(n.block.rejoins, n.registers[r].Value)
	}
	return func() { n.Exec |= n.mask(n.in[0]) }
}

// physical returns the storage of the physical register that an operand names.
func (n *node) physical(operand int) (*Value, string) {
	leaf := n.operand(operand)
	register := dag.Reg(leaf.Bits())
	if leaf.Op == dag.Metadata {
		register = ^register // read_register and write_register name theirs by a string
	}
	name := strings.Replace(strings.Trim(n.f.PhysicalName(register), `"`), "flat_scratch", "flat_scr", 1)
	v := &Value{Type: n.in[operand].Type, Bits: n.file.Register(name)}
	for _, unit := range wave.Units(name) {
		if n.undefined[unit] == nil {
			n.undefined[unit] = new(wave.Row)
		}
		v.Undefined = append(v.Undefined, n.undefined[unit])
	}
	return v, name
}

func (p *Program) definePhysical() {
	for _, row := range p.undefined {
		*row = wave.Row{}
	}
}

func (n *node) copyFromRegister() func() {
	if r, ok := n.copiedRegister(n.Node); ok {
		return func() { n.out.assign(n.registers[r].Value, n.focus) }
	}
	register, name := n.physical(0)
	if strings.HasPrefix(name, "exec") {
		return func() { n.out.broadcast(field{bits: uint64(n.Exec) >> (32 * ops.Bit(name == "exec_hi"))}) }
	}
	return func() { n.out.assign(register, n.focus) }
}

func (n *node) copyToRegister() func() {
	from := n.in[1]
	if r, ok := n.copiedRegister(n.Node); ok {
		to := n.registers[r]
		return func() {
			if slices.Contains(n.LiveOuts, to) {
				to.forget() // a scalar register keeps nothing for the lanes that have left a loop
			}
			to.assign(from, n.Exec)
		}
	}
	to, name := n.physical(0)
	return func() {
		if strings.HasPrefix(name, "exec") {
			n.Misbehaved |= n.Exec // the graph does not say which nodes run under the new mask
		}
		to.forget()
		for lane := range n.Exec.Lanes() {
			source := lane
			if !wave.IsVector(name) {
				source = n.Exec.First()
			}
			to.move(lane, 0, from, source, 0, from.width())
		}
		if !slices.Contains(n.pending, name) {
			n.pending = append(n.pending, name)
		}
	}
}

// observeRegisters returns the contents of physical registers.
func (p *Program) observeRegisters(names []string) (values []wave.Observed) {
	for _, name := range names {
		for _, unit := range wave.Units(name) {
			values = append(values, wave.Observed{Name: unit, Word: *p.file.Unit(unit), Undefined: *p.undefined[unit]})
		}
	}
	return values
}

// PhysicalOutputs returns the physical registers that were written, and that no call or return took.
func (p *Program) PhysicalOutputs() []wave.Observed { return p.observeRegisters(p.pending) }

// transfer compiles a call or a return, whose event holds the registers that it names.
func transfer(kind string, callees int) compiler {
	return always(callees, func(n *node) func() {
		var names []string
		for i := range n.operands {
			if leaf := n.operand(i); leaf.Op == dag.Register && !dag.Reg(leaf.Bits()).IsVirtual() {
				_, name := n.physical(i)
				names = append(names, name)
			}
		}
		return func() {
			values := n.observeRegisters(names)
			for _, callee := range n.in[:callees] {
				for i, row := range callee.Bits {
					values = append(values, wave.Observed{Name: fmt.Sprint(wave.CalleeName, i), Word: *row, Undefined: *callee.Undefined[i]})
				}
			}
			if n.pending = nil; kind == wave.CallEvent {
				n.call(values)
			} else {
				n.record(kind, values)
				n.next, n.branched = finished, true
			}
		}
	})
}

// call calls each distinct callee in turn with the lanes that name it, lowest lane first, as the
// loop that a divergent callee needs does.
func (n *node) call(values []wave.Observed) {
	active, callee := n.Exec, n.in[0]
	for rest := active; ; {
		n.Exec = rest
		for lane := range rest.Lanes() {
			if callee.scalar(lane) != callee.scalar(rest.First()) {
				n.Exec &^= 1 << lane
			}
		}
		n.record(wave.CallEvent, values)
		n.file.ReturnFromCall(&n.State, active&^rest)
		if rest &^= n.Exec; rest == 0 {
			break
		}
	}
	n.Exec = active
	n.definePhysical()
}

func (n *node) record(kind string, values []wave.Observed) {
	n.log.add(access{node: n.id, event: true})
	n.Record(kind, values)
}

func (n *node) effectFamily() (compiler, bool) {
	name := n.f.OpName(n.Op)
	at := slices.IndexFunc(wave.Effects, func(e wave.Effect) bool { return e.Node == name })
	if at < 0 {
		return compiler{}, false
	}
	effect := wave.Effects[at]
	if effect.Opcode == "S_BARRIER" && n.CPU.Generation >= 12 {
		return always(0, splitBarrier), true
	}
	count := effect.Operands + int(ops.Bit(effect.ReadsM0))
	return always(count, func(n *node) func() {
		return func() {
			values := make([]wave.Observed, count)
			for i := range values {
				x := n.in[i].uniform(n.focus)
				if values[i].Name = fmt.Sprint("operand ", i); i < effect.Operands {
					x.undefined |= ^ops.Ones(effect.Bits)
				}
				values[i].Word.Fill(uint32(x.bits))
				values[i].Undefined.Fill(uint32(x.undefined))
			}
			n.record(effect.Opcode, values)
			n.out.broadcast(field{bits: n.EventResult()})
		}
	}), true
}

// splitBarrier is a barrier from gfx12 on: a signal and a wait, both for the work-group's barrier.
func splitBarrier(n *node) func() {
	const workGroup = 0xffff
	values := []wave.Observed{{Name: "operand 0"}}
	values[0].Word.Fill(workGroup)
	values[0].Undefined.Fill(^uint32(workGroup))
	return func() {
		n.record("S_BARRIER_SIGNAL_IMM", values)
		n.record("S_BARRIER_WAIT", values)
	}
}

func (n *node) abiFamily() (compiler, bool) {
	for _, value := range wave.ABIValues {
		if value.Intrinsic == n.f.OpName(n.Op) {
			return always(0, func(n *node) func() {
				return n.scalarResult(func(lane int) field { return field{bits: value.Value(n.Dispatch, lane)} })
			}), true
		}
	}
	return compiler{}, false
}
