// Package mirrun interprets machine functions, a whole wave at a time.
//
// Each instruction is decoded once, into a function over the registers that it names. Opcodes are
// understood from their names and from LLVM 22's operand orders; no meaning comes from the rules.
// Whatever the hardware leaves unspecified is seeded garbage, so that code relying on it fails.
//
// Final code, which is on physical registers and has been through a back end, is also held to the rules
// of the hardware and of the calling convention. Breaking one is a [*Fault].
package mirrun

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// Program is what a [Machine] runs.
type Program struct {
	// Functions starts with the one to run. The others are those that a launch may call.
	Functions []*mir.Function
	// Launched says that it runs for real results rather than for a comparison.
	Launched bool
	// Preserved is the name of the register mask that the first function must honour as it returns.
	Preserved string
}

// Machine is one wave of a program.
type Machine struct {
	wave.State
	// Aligned says that the program keeps its promises of alignment, so that an instruction may
	// drop the low bits of an address as the hardware does.
	Aligned bool
	// InBounds says that every pointer leads to the kind of memory that the program takes it for.
	InBounds bool
	// OnResult, if set, sees the first result of the instruction with each index once it is computed.
	OnResult func(index uint32, result *Operand)

	program      Program
	arena        *wave.Arena
	kept         *storage
	file         wave.File
	routines     []*routine
	virtuals     *wave.Arena // has the virtual registers
	exec, scc    *Operand
	vcc, m0      *Operand
	blocks       []block
	unpacked     []machine.Unpacked // room for decoding
	spareRows    [4]ops.Words       // room for an operation's operands and its result
	constantRows map[uint32]*wave.Row

	at       position
	jumped   bool
	paused   bool
	noise    uint64
	err      error
	launch   wave.Mask // EXEC on entry
	indexing bool      // between S_SET_GPR_IDX_ON and S_SET_GPR_IDX_OFF
	loads    *loadsInFlight
	reached  uint8 // a bit for each wave.Space that the latest FLAT access went to
	linkage
}

// routine is one function of the program.
type routine struct {
	*mir.Function
	firstBlock int
	registers  []*Operand // by machine.Reg
}

// position is the place of the next instruction.
type position struct{ block, step int }

// finished is the block at which a wave is when it has ended.
const finished = -1

type step struct {
	run    func()
	index  uint32 // of the instruction
	result *Operand
}

type block struct {
	routine *routine
	steps   []step
	next    int        // where control falls to
	rejoins []*Operand // the masks of the lanes that come back at the block's start
	phis    []edge     // from what the incoming edges gave to each phi's result
	edges   []edge     // the phi inputs that this block gives
}

type edge struct{ from, to *Operand }

var errNoModel = errors.New("the instruction has no model")

// Fault is something that no right code does, whatever its inputs.
type Fault struct{ Place, Cause string }

func (f *Fault) Error() string { return f.Place + ": " + f.Cause }

// Fail stops the wave with a fault of the instruction that is running.
func (m *Machine) Fail(format string, args ...any) {
	if m.err == nil {
		b := &m.blocks[m.at.block]
		m.err = &Fault{b.routine.Locate(b.steps[m.at.step-1].index), fmt.Sprintf(format, args...)}
	}
	m.paused = true
}

// New decodes a program, which can run until the setup's arena is released.
// The error says what in it has no model.
func New(program Program, setup wave.Setup) (*Machine, error) {
	m := newMachine(setup.Arena)
	m.program, m.constantRows = program, map[uint32]*wave.Row{}
	m.Init(setup)
	m.file.Arena = setup.Arena
	m.exec, m.vcc = m.physical(isa.Exec.Words(2)), m.physical(isa.VCC.Words(m.CPU.Lanes/machine.WordBits))
	m.scc, m.m0 = m.physical(isa.SCC.Words(1)), m.physical(isa.M0.Words(1))
	for i := range m.spareRows {
		m.spareRows[i] = m.arena.NewBits(&m.kept.rowLists, 64).Words()
	}
	if m.Final {
		m.loads = new(loadsInFlight)
	}
	for _, f := range program.Functions {
		m.addRoutine(f)
	}
	for _, r := range m.routines {
		for b := range machine.BlockID(len(r.Blocks)) {
			if err := m.decodeBlock(r, b); err != nil {
				return nil, err
			}
		}
	}
	return m, nil
}

func (m *Machine) addRoutine(f *mir.Function) {
	r := &routine{Function: f, firstBlock: len(m.blocks), registers: m.kept.operandLists.Take(len(f.Regs))}
	m.routines, m.blocks = append(m.routines, r), slices.Grow(m.blocks, len(f.Blocks))
	for b := range machine.BlockID(len(f.Blocks)) {
		next := finished
		if slices.ContainsFunc(f.Successors(b), func(e machine.Edge) bool { return e.To == b+1 }) {
			next = len(m.blocks) + 1
		}
		m.blocks = append(m.blocks, block{routine: r, next: next})
	}
}

func (m *Machine) decodeBlock(r *routine, id machine.BlockID) error {
	b, source := &m.blocks[r.firstBlock+int(id)], &r.Blocks[id]
	b.steps = m.kept.steps.Take(source.Body.Len() + 1)[:0]
	// A phi's input is copied before the block's terminators change EXEC, as LLVM will do it.
	giveEdges, edgesGiven := step{run: func() { m.copyAll(b.edges) }}, false
	for _, span := range [...]machine.Span[machine.Instr]{source.Head, source.Body} {
		for index := span.Start; index < span.End; index++ {
			in := m.instructionAt(r, id, index)
			run := in.decode()
			if r.Instrs[index].Modifiers&isa.Paired.Mask() != 0 && index+1 < span.End {
				index++
				run = in.issuedWith(run, m.instructionAt(r, id, index))
			}
			if in.failure != nil {
				return fmt.Errorf("%s: %w", r.Locate(in.index), in.failure)
			}
			if !edgesGiven && in.isTerminator {
				b.steps, edgesGiven = append(b.steps, giveEdges), true
			}
			if run != nil {
				b.steps = append(b.steps, step{run, in.index, in.first})
			}
		}
	}
	if !edgesGiven {
		b.steps = append(b.steps, giveEdges)
	}
	return nil
}

func isTerminator(opcode string) bool {
	return strings.HasSuffix(opcode, "_term") || strings.HasPrefix(opcode, "S_CBRANCH") ||
		slices.Contains([]string{"S_BRANCH", "SI_IF", "SI_ELSE", "SI_LOOP", "SI_WATERFALL_LOOP", "SI_BR_UNDEF"}, opcode)
}

// Reset puts the wave at the program's entry. It leaves memory as it is. A register with no preset
// holds garbage.
func (m *Machine) Reset(start wave.Start) {
	m.Begin(start)
	m.noise, m.err, m.launch, m.indexing = start.Inputs.Seed, nil, start.Exec, false
	for _, r := range m.file.Named {
		if preset := start.Presets.Get(r); preset != nil {
			*m.file.Word(r) = *preset
		} else {
			m.spoilRow(m.file.Word(r))
		}
	}
	m.virtuals.Spoil(m.garbage())
	m.setExec(start.Exec)
	if m.at = (position{}); len(m.blocks) == 0 {
		m.at.block = finished
	}
	if m.Final {
		m.enterFinalCode()
	}
}

// Run runs the wave until it ends or, in a launch, waits at a barrier.
func (m *Machine) Run() (ended bool, err error) {
	for m.paused = false; m.at.block != finished; {
		b := &m.blocks[m.at.block]
		if m.at.step == 0 {
			if m.Steps -= len(b.steps); m.Steps < 0 {
				return false, wave.ErrBudget
			}
			m.enter(b)
		}
		for m.jumped = false; !m.jumped && m.at.step < len(b.steps); {
			s := &b.steps[m.at.step]
			m.at.step++
			s.run()
			if m.OnResult != nil && s.result != nil {
				m.OnResult(s.index, s.result)
			}
			if m.paused {
				return false, m.err
			}
		}
		if !m.jumped {
			m.jump(b.next)
		}
	}
	return true, nil
}

func (m *Machine) enter(b *block) {
	entering := m.Exec
	if len(b.rejoins) > 0 {
		entering = m.CPU.AllLanes() // lanes come back with what earlier edges gave them
	}
	for _, phi := range b.phis {
		m.copy(phi.to, phi.from, entering)
	}
	for _, waiting := range b.rejoins {
		m.setExec(m.Exec | m.mask(waiting))
	}
}

func (m *Machine) jump(block int) { m.at, m.jumped = position{block: block}, true }

func (m *Machine) setExec(lanes wave.Mask) {
	m.Exec = lanes
	m.exec.write(0, 64, uint64(lanes))
}

// garbage returns a fresh arbitrary value.
func (m *Machine) garbage() uint64 {
	m.noise++
	return ops.Mix(m.noise, 0)
}

func (m *Machine) spoilRow(row *wave.Row) {
	m.noise++
	wave.Garbage(row, m.noise)
}

// spoil fills a register with garbage.
func (m *Machine) spoil(r *Operand) {
	for _, row := range r.rows {
		m.spoilRow(row)
	}
}

// Virtual returns a virtual register of the first function, or nil if no instruction names it.
func (m *Machine) Virtual(r machine.Reg) *Operand { return m.routines[0].registers[r] }

// Names reports whether the program names a physical register.
func (m *Machine) Names(r machine.PhysReg) bool { return m.file.Lookup(r) != nil }

// Physical returns what each lane sees in a 32-bit physical register, which is zero if the program
// does not name it.
func (m *Machine) Physical(r machine.PhysReg) (contents wave.Row) {
	switch row := m.file.Lookup(r); {
	case row == nil:
	case isa.IsScalar(r):
		contents.Fill(row[0])
	default:
		contents = *row
	}
	return contents
}
