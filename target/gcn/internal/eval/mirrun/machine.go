// Package mirrun interprets machine IR, a whole wave at a time.
//
// Each instruction is decoded once, into a function over the registers that it names. Opcodes are
// understood from their names and from LLVM 22's operand orders; nothing comes from the selector.
// Whatever the hardware leaves unspecified is seeded garbage, so that code relying on it fails.
package mirrun

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// Machine is one wave of a machine function.
type Machine struct {
	wave.State
	// Aligned says that the program keeps its promises of alignment, so that an instruction may
	// drop the low bits of an address as the hardware does.
	Aligned bool
	// Observe, if set, sees each instruction's first result once it is computed.
	Observe func(instr *mir.Instr, result *Operand)

	f         *mir.Function
	file      wave.File
	registers map[mir.VirtualReg]*Operand
	scratch   []*Operand // every virtual register, in a fixed order
	exec, scc *Operand
	vcc, m0   *Operand
	blocks    []block
	blockAt   map[int64]int
	at, step  int // the next instruction
	jumped    bool
	paused    bool
	noise     uint64
	err       error
}

type step struct {
	run    func()
	instr  *mir.Instr
	result *Operand
}

type block struct {
	steps   []step
	rejoins []*Operand // the masks of the lanes that come back at the block's start
	phis    []edge     // from what the incoming edges gave to each phi's result
	edges   []edge     // the phi inputs that this block gives
}

type edge struct{ from, to *Operand }

var errNoModel = errors.New("the instruction has no model")

// New decodes f. The error says what in f has no model. launched says that it runs for real
// results rather than for a comparison.
func New(f *mir.Function, cpu *wave.Processor, layout *wave.Layout, launched bool) (*Machine, error) {
	m := &Machine{f: f, registers: map[mir.VirtualReg]*Operand{}, blocks: make([]block, len(f.Blocks)), blockAt: map[int64]int{}}
	m.CPU, m.Layout, m.Memory, m.Generation = cpu, layout, new(wave.Memory), cpu.Generation
	m.exec, m.scc, m.vcc, m.m0 = m.physical("exec"), m.physical("scc"), m.physical("vcc"), m.physical("m0")
	for i, b := range f.Blocks {
		m.blockAt[b.Number] = i
	}
	for i := range f.Blocks {
		if err := m.decodeBlock(i, launched); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *Machine) decodeBlock(index int, launched bool) error {
	b, instrs := &m.blocks[index], m.f.Blocks[index].Instrs
	edgesGiven := false
	// A phi's input is copied before the block's terminators change EXEC, as LLVM will do it.
	giveEdges := step{run: func() {
		for _, e := range b.edges {
			m.copy(e.to, e.from, m.Exec)
		}
	}}
	for i := range instrs {
		in := &instruction{Machine: m, Instr: &instrs[i], block: b, earlier: instrs[:i], launched: launched}
		run := in.decode()
		if in.failure != nil {
			return fmt.Errorf("%s:%d: %s: %w", m.f.File, in.Line, in.Opcode, in.failure)
		}
		if !edgesGiven && isTerminator(in.Opcode) {
			b.steps, edgesGiven = append(b.steps, giveEdges), true
		}
		if run != nil {
			b.steps = append(b.steps, step{run, in.Instr, in.first})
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

// Start is what a run begins with.
type Start struct {
	Inputs   wave.Inputs
	Exec     wave.Mask
	Mode     dag.Mode
	Dispatch *wave.Dispatch
	Steps    int
	Presets  wave.Presets
}

// Reset puts the wave at the function's entry. It leaves memory as it is.
func (m *Machine) Reset(start Start) {
	m.Inputs, m.Exec, m.Mode, m.Dispatch, m.Steps = start.Inputs, start.Exec, start.Mode, start.Dispatch, start.Steps
	m.Events, m.noise, m.err = m.Events[:0], start.Inputs.Seed, nil
	m.file.Reset(&m.State, start.Presets)
	for _, r := range m.scratch {
		m.spoil(r)
	}
	m.setExec(start.Exec)
	m.at, m.step = 0, 0
}

// Run runs the wave until it ends or, in a launch, waits at a barrier.
func (m *Machine) Run() (ended bool, err error) {
	for m.paused = false; m.at < len(m.blocks); {
		b := &m.blocks[m.at]
		if m.step == 0 {
			if m.Steps -= len(b.steps); m.Steps < 0 {
				return false, wave.ErrBudget
			}
			m.enter(b)
		}
		for m.jumped = false; !m.jumped && m.step < len(b.steps); {
			s := &b.steps[m.step]
			m.step++
			s.run()
			if m.Observe != nil && s.result != nil {
				m.Observe(s.instr, s.result)
			}
			if m.paused {
				return false, m.err
			}
		}
		if !m.jumped {
			m.jump(m.at + 1)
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

func (m *Machine) jump(to int) { m.at, m.step, m.jumped = to, 0, true }

func (m *Machine) setExec(lanes wave.Mask) {
	m.Exec = lanes
	m.exec.write(0, 64, uint64(lanes))
}

// garbage returns a fresh arbitrary value.
func (m *Machine) garbage() uint64 {
	m.noise++
	return ops.Mix(m.noise, 0)
}

// spoil fills a register with garbage.
func (m *Machine) spoil(r *Operand) {
	for _, row := range r.rows {
		m.noise++
		wave.Garbage(row, m.noise)
	}
}

// Virtual returns a virtual register, or nil if the function does not name it.
func (m *Machine) Virtual(number mir.VirtualReg) *Operand { return m.registers[number] }

// Physical returns the contents of a 32-bit physical register, and whether the function names it.
func (m *Machine) Physical(unit string) (wave.Observed, bool) {
	row, value := m.file.Unit(unit), wave.Observed{Name: unit}
	if row == nil {
		return value, false
	}
	if value.Word = *row; !wave.IsVector(unit) {
		value.Word.Fill(row[0])
	}
	return value, true
}
