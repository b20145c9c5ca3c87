package mirrun

import (
	"errors"
	"slices"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

var callOpcodes = sync.OnceValue(func() map[string]decoder {
	return map[string]decoder{
		"S_ENDPGM":            (*instruction).end,
		"ENDPGM_TRAP":         (*instruction).end,
		"SI_RETURN":           (*instruction).returning,
		"SI_RETURN_TO_EPILOG": (*instruction).returning,
		"S_SETPC_B64_return":  (*instruction).returning,
		"SI_CALL":             (*instruction).call,
		"SI_CALL_ISEL":        (*instruction).call,
		"S_SWAPPC_B64":        (*instruction).call,
		"SI_TCRETURN":         (*instruction).tailCall,
		"SI_TCRETURN_GFX":     (*instruction).tailCall,

		"SI_WHOLE_WAVE_FUNC_RETURN": afterSavedExec((*instruction).returning),
		"SI_TCRETURN_GFX_WholeWave": afterSavedExec((*instruction).tailCall),
	}
})

// linkage is what a machine keeps for calls and returns in final code.
type linkage struct {
	onEntry []wave.Row // what each named register held, if the program is a function that is called
	// returnPoints holds the place after each call that a launch makes. A return address counts them.
	returnPoints []position
}

const firstReturnAddress = 0x7c0e_0000_0000

// afterSavedExec decodes a way out of a whole-wave function, whose first operand llc fills in.
func afterSavedExec(plain decoder) decoder {
	return func(in *instruction) func() {
		in.uses = in.uses[min(len(in.uses), 1):]
		return plain(in)
	}
}

func (in *instruction) end() func() {
	return func() {
		in.RecordFor(in.launch, wave.EndEvent) // it ends every lane, active or not
		in.jump(finished)
	}
}

// namedWord is a 32-bit physical register with its name.
type namedWord struct {
	register machine.PhysReg
	name     string
}

// passed returns the physical registers that a call or a return reads, or with results those that it writes.
func (in *instruction) passed(results bool) (words []namedWord) {
	for _, o := range slices.Concat(in.uses, in.implicit) {
		if o.Kind != machine.Physical || o.IsResult() != results || o.PhysReg() == isa.Null {
			continue
		}
		in.physical(o)
		for r := o.PhysReg(); r < o.PhysReg()+machine.PhysReg(o.NumWords()); r++ {
			words = append(words, namedWord{r, in.CPU.RegisterName(r)})
		}
	}
	return words
}

func includes(words []namedWord, r machine.PhysReg) bool {
	return slices.ContainsFunc(words, func(w namedWord) bool { return w.register == r })
}

func (m *Machine) observeRegisters(words []namedWord) {
	for _, w := range words {
		m.Observe(w.name).Word = m.Physical(w.register)
	}
}

func (m *Machine) observeWord(name string, o *Operand, word int) {
	value := m.Observe(name)
	for lane := range m.Exec.Lanes() {
		value.Word[lane] = o.Word(lane, word, false)
	}
}

func (m *Machine) observeCall(arguments []namedWord, callee *Operand) {
	m.observeRegisters(arguments)
	for word, name := range wave.CalleeNames {
		m.observeWord(name, callee, word)
	}
}

func (in *instruction) returning() func() {
	values, address := in.passed(false), constant(wave.ReturnAddress)
	if in.has("SETPC") {
		address = in.use(0)
	}
	if in.program.Launched {
		return func() { in.returnTo(address.read(0, 64)) }
	}
	return func() {
		in.observeRegisters(values)
		in.Record(wave.ReturnEvent)
		in.checkExit(address.read(0, 64), values)
		in.jump(finished)
	}
}

func (in *instruction) tailCall() func() {
	arguments, callee := in.passed(false), in.use(0)
	if in.program.Launched {
		return in.enterCallee(callee)
	}
	address := in.physical(wave.ReturnAddressRegister.Words(2))
	return func() {
		in.observeCall(arguments, callee)
		in.Record(wave.TailCallEvent)
		in.checkExit(address.read(0, 64), arguments)
		in.jump(finished)
	}
}

// call decodes a call. In a comparison the callee is opaque: it changes all that its convention lets it.
func (in *instruction) call() func() {
	if in.program.Launched {
		return in.realCall()
	}
	arguments, results, callee := in.passed(false), in.passed(true), in.use(0)
	stackPointer, mask := in.physical(wave.StackPointer.Words(1)), ""
	isMask := func(o machine.Operand) bool { return o.Kind == machine.RegisterMask }
	if at := slices.IndexFunc(in.uses, isMask); at >= 0 {
		mask = in.routine.Symbols[in.uses[at].Value].Name
	}
	var changed []machine.PhysReg // known once the whole program has named its registers
	return func() {
		if changed == nil {
			survives := func(r machine.PhysReg) bool {
				return (in.CPU.SurvivesCall(mask, r) || in.standsForScratch(r)) && !includes(results, r)
			}
			changed = slices.DeleteFunc(slices.Clone(in.file.Named), survives)
		}
		if in.observeCall(arguments, callee); in.Final {
			in.observeWord(wave.StackPointerName, stackPointer, 0)
			in.checkCall()
		}
		in.Record(wave.CallEvent)
		for _, r := range changed {
			in.ReturnFromCall(r, in.file.Word(r))
		}
		if in.first != nil {
			in.spoil(in.first)
		}
	}
}

// standsForScratch reports whether a register only stands for a part of an entry function's scratch descriptor,
// which a back end then puts where calls leave it alone.
func (in *instruction) standsForScratch(r machine.PhysReg) bool {
	name, _ := in.routine.StackRegisters()
	descriptor, _ := in.CPU.Names.Register(name)
	return !in.Final && !in.CPU.FlatScratch && in.routine.IsEntry && descriptor.Overlaps(r.Words(1))
}

// realCall decodes a call in a launch.
func (in *instruction) realCall() func() {
	enter := in.enterCallee(in.use(0))
	if in.failure != nil {
		return nil
	}
	link, point := in.def(0), len(in.returnPoints)
	in.returnPoints = append(in.returnPoints, position{})
	return func() {
		in.returnPoints[point] = in.at
		enter()
		link.write(0, 64, firstReturnAddress+4*uint64(point))
	}
}

func (in *instruction) enterCallee(address *Operand) func() {
	if !in.Final {
		in.refuse(errors.New("only compiled code can make calls in a launch"))
	}
	return func() {
		target := address.read(0, 64)
		at := slices.IndexFunc(in.routines, func(r *routine) bool { return in.Layout.Global(r.Name) == target })
		if at < 0 {
			in.Fail("it calls the address %#x, at which there is no function", target)
			return
		}
		in.jump(in.routines[at].firstBlock)
	}
}

func (m *Machine) returnTo(address uint64) {
	point := (address - firstReturnAddress) / 4
	if point >= uint64(len(m.returnPoints)) {
		m.Fail("it returns to the address %#x, which follows no call", address)
		return
	}
	m.at, m.jumped = m.returnPoints[point], true
}

// isCalled reports whether the first function has a caller.
func (m *Machine) isCalled() bool { return !m.routines[0].IsEntry }

func (m *Machine) enterFinalCode() {
	*m.loads = loadsInFlight{}
	if !m.isCalled() {
		return
	}
	m.loads.startUnknown(m.file.Named)
	m.onEntry = m.onEntry[:0]
	for _, r := range m.file.Named {
		m.onEntry = append(m.onEntry, *m.file.Word(r))
	}
}

// checkCall holds final code to what a callee may count on.
func (m *Machine) checkCall() {
	if m.Exec == 0 {
		m.Fail("it makes a call with no active lane")
	}
	if m.Names(isa.FlatScratch) && !m.hasFlatScratch() {
		m.Fail("it makes a call before FLAT_SCRATCH is set up")
	}
	m.loads.landAll() // the callee waits for them
}

// checkExit holds final code to what its caller may count on. passed is the registers that hold values for
// whatever runs next.
func (m *Machine) checkExit(address uint64, passed []namedWord) {
	if !m.Final || !m.isCalled() {
		return
	}
	if address != wave.ReturnAddress {
		m.Fail("it has lost the return address")
	}
	if m.Exec != m.launch {
		m.Fail("EXEC is %#x, and was %#x on entry", m.Exec, m.launch)
	}
	for i, r := range m.file.Named {
		isLink := r == wave.ReturnAddressRegister || r == wave.ReturnAddressRegister+1
		isKept := m.CPU.SurvivesCall(m.program.Preserved, r) && !includes(passed, r) && !isLink
		now, before := m.file.Word(r), &m.onEntry[i]
		if isa.IsScalar(r) {
			if isKept && r < isa.MaxSGPRs && now[0] != before[0] {
				m.Fail("%s is not restored: it is %#x, and was %#x", m.CPU.RegisterName(r), now[0], before[0])
			}
			continue
		}
		changed := where(m.CPU.AllLanes(), func(lane int) bool { return now[lane] != before[lane] })
		if !isKept {
			changed &^= m.launch
		}
		if changed != 0 {
			m.Fail("%s is not restored in the lanes %#x", m.CPU.RegisterName(r), changed)
		}
	}
}
