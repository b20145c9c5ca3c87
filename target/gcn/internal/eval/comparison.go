package eval

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/dagrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/mirrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// comparison is a pair of functions made ready to run.
type comparison struct {
	f       *dag.Function
	code    Code
	cpu     *wave.Processor
	layout  *wave.Layout
	program *dagrun.Program
	machine *mirrun.Machine

	entry        *entry
	implicitArgs uint64
	presets      wave.Presets // the DAG's, which selected code shares
	unplaced     []placement
	outputs      []output
	registers    map[uint32]machine.Reg // by number; most functions never need it
	final        *finalCode             // nil for code that has only been selected
	inert        bool                   // the function has nothing to show, so that doing nothing agrees with it
	effort
}

// placement is where the machine function takes an input that the DAG gives no place: a physical
// register, or else a virtual one.
type placement struct {
	input    *dagrun.Input
	physical machine.Operand
	virtual  *mirrun.Operand
}

func newComparison(f *dag.Function, code Code, options Options, arena *wave.Arena) (c *comparison, err error) {
	c = &comparison{f: f, code: code, cpu: wave.NewProcessor(options.Chip), layout: wave.NewLayout()}
	c.presets.Arena, c.inert = arena, isInert(f)
	info := viewOf(f, code.Info)
	c.entry = newEntry(c.cpu, &info)
	c.implicitArgs = implicitArgsAfter(kernargBytes(f, code))
	placeGlobals(c.layout, f, code)
	holdApertures(c.layout, c.implicitArgs)
	setup := wave.Setup{CPU: c.cpu, Layout: c.layout, Arena: arena, Final: code.Stage == machine.Allocated}
	if setup.Final {
		if c.final, err = newFinalCode(c, arena); err != nil {
			return nil, err
		}
	}
	if c.program, err = dagrun.New(f, &info, setup); err != nil {
		return nil, err
	}
	program := mirrun.Program{Functions: []*mir.Function{code.Function}, Preserved: preservedMask(c.cpu, f)}
	if c.machine, err = mirrun.New(program, setup); err != nil {
		return nil, err
	}
	if setup.Final {
		c.program.Memory.Watch, c.machine.Memory.Watch = c.final.watchProgram, c.final.watchMachine
		c.final.settleInputs()
	}
	c.shareArguments()
	return c, cmp.Or(c.placeInputs(), c.pairOutputs(options.MayDropOutputs))
}

// viewOf returns a machine function's facts as the DAG has them, which may name the stack's registers itself.
func viewOf(f *dag.Function, info mir.Info) mir.Info {
	info.Resource = cmp.Or(info.Settle(f.Frame.Resource), info.Resource)
	info.StackPointer = cmp.Or(info.Settle(f.Frame.StackPointer), info.StackPointer)
	return info
}

func kernargBytes(f *dag.Function, code Code) uint64 {
	declared, _ := abi.ExplicitArguments(f.Params)
	return max(uint64(declared), uint64(code.KernargBytes))
}

// preservedMask names the registers that a function keeps for its caller.
func preservedMask(cpu *wave.Processor, f *dag.Function) string {
	switch {
	case f.CallingConv != "amdgpu_gfx":
		return cpu.Names.Mask("")
	case cpu.Chip.Has("gfx90a-insts"):
		return "csr_amdgpu_si_gfx_gfx90ainsts"
	}
	return "csr_amdgpu_si_gfx"
}

// placeGlobals gives the variables in LDS their addresses, and the constant ones their contents. Those that
// a function declares in LDS lie in order after the kernel's own bytes, and those of no size after all.
func placeGlobals(layout *wave.Layout, f *dag.Function, code Code) {
	for name, address := range code.LDS {
		layout.PlaceGlobal(name, uint64(address))
	}
	end, dynamicAlign := uint64(f.Kernel.LDSBytes), uint64(1)
	for _, g := range f.Globals {
		switch {
		case g.Constant && !isLocal(g):
			layout.Hold(layout.Global(g.Name), g.Data)
		case isLocal(g) && g.Size == 0:
			dynamicAlign = max(dynamicAlign, uint64(g.Align))
		case isLocal(g):
			end = round.Up(end, uint64(g.Align))
			layout.PlaceGlobal(g.Name, end)
			end += uint64(g.Size)
		}
	}
	for _, g := range f.Globals {
		if isLocal(g) && g.Size == 0 {
			layout.PlaceGlobal(g.Name, round.Up(end, dynamicAlign))
		}
	}
}

// holdApertures puts the apertures where code before gfx9 looks for them.
func holdApertures(layout *wave.Layout, implicitArgs uint64) {
	const hiddenPrivateBase, queueSharedBase = 192, 64
	words := func(low, high uint64) []byte { return binary.LittleEndian.AppendUint64(nil, high<<32|low) }
	layout.Hold(implicitArgs+hiddenPrivateBase, words(wave.PrivateAperture, wave.SharedAperture))
	layout.Hold(wave.QueueAddress+queueSharedBase, words(wave.SharedAperture, wave.PrivateAperture))
}

// registerNumbered returns the machine function's virtual register with a number, or NoReg.
func (c *comparison) registerNumbered(number uint32) machine.Reg {
	if c.registers == nil {
		c.registers = make(map[uint32]machine.Reg, len(c.code.Regs))
		for r := machine.Reg(1); int(r) < len(c.code.Regs); r++ {
			c.registers[c.code.Number(r)] = r
		}
	}
	return c.registers[number]
}

func (c *comparison) placeInputs() error {
	liveIns := map[uint32]machine.Operand{}
	for _, in := range c.code.LiveIns {
		if in.Virtual != machine.NoReg {
			liveIns[c.code.Number(in.Virtual)] = in.Physical
		}
	}
	for _, in := range c.program.Inputs {
		p := placement{input: in, physical: liveIns[in.Number]}
		switch {
		case !in.IsUnplaced():
		case p.physical.IsRegister():
			c.unplaced = append(c.unplaced, p)
		case c.final != nil:
			return fmt.Errorf("nothing says in which register %s arrives", in.Name)
		default:
			if p.virtual = c.machine.Virtual(c.registerNumbered(in.Number)); p.virtual != nil {
				c.unplaced = append(c.unplaced, p)
			}
		}
	}
	return nil
}

var errNothingCompared = errors.New("the run had nothing defined to compare")

// try runs both sides. An error says that the trial showed nothing.
func (c *comparison) try(start wave.Start) (*difference, error) {
	if err := c.runWithoutMisbehaviour(&start); err != nil {
		return nil, err
	}
	d, compared := c.runMachine(start)
	if d == nil && compared {
		return nil, nil
	}
	if d == nil || c.final.readsSpills() || c.program.Races(start) {
		return nil, errNothingCompared
	}
	if c.program.MeetingIsOpen() {
		d.doubt = "it is open which lanes meet in a loop with several entries"
	} else if c.final != nil {
		c.final.castDoubt(d)
	}
	if c.agreesWhenFused(start) {
		return nil, nil
	}
	c.explain(d, start)
	return d, nil
}

// runWithoutMisbehaviour runs the DAG, and takes from start the lanes that have undefined behaviour.
func (c *comparison) runWithoutMisbehaviour(start *wave.Start) error {
	const retries = 4
	for range retries {
		c.presets.Clear()
		c.entry.preset(&c.presets, start.Dispatch, c.layout.StackTop, c.isWanted)
		if c.final != nil {
			c.final.presetLinkage(&c.presets)
		}
		err := c.runProgram(*start)
		c.work += (start.Steps - c.program.Steps) * start.Exec.Count()
		if err != nil || c.program.Misbehaved == 0 {
			return err
		}
		if start.Exec &^= c.program.Misbehaved; start.Exec == 0 {
			break
		}
	}
	return errNothingCompared
}

// isWanted reports whether a register needs a preset.
func (c *comparison) isWanted(r machine.PhysReg) bool {
	return c.final != nil && c.code.IsEntry || c.program.Names(r) || c.machine.Names(r)
}

func (c *comparison) runProgram(start wave.Start) error {
	if c.final != nil {
		c.final.findings = findings{}
	}
	return c.program.Run(start)
}

// runMachine runs the machine function after the DAG, and compares the two.
func (c *comparison) runMachine(start wave.Start) (d *difference, compared bool) {
	m := c.machine
	for _, p := range c.unplaced {
		if p.virtual == nil {
			p.input.Preset(c.program, start.Presets, p.physical)
		}
	}
	start.Steps = (start.Steps-c.program.Steps)*stepsPerNode + len(c.code.Instrs) + loopSteps
	if c.final != nil {
		c.final.adjust(&start)
		m.InBounds = !c.final.wentNowhere
	}
	m.Memory.Reset(start.Inputs)
	c.layout.Fill(m.Memory)
	m.Aligned = !c.program.Misaligned
	m.Reset(start)
	for _, p := range c.unplaced {
		if p.virtual != nil {
			p.input.CopyTo(c.program, p.virtual.Rows(), p.virtual.IsVector())
		}
	}
	if _, err := m.Run(); errors.Is(err, wave.ErrBudget) {
		return &difference{what: "termination", want: "an end", got: err.Error(), lane: start.Exec.First()}, true
	} else if err != nil {
		return &difference{fault: err, lane: start.Exec.First()}, true
	}
	o := outcome{comparison: c}
	return o.compare(), o.compared || c.inert
}

// agreesWhenFused tries the other meaning that the contract flag allows.
func (c *comparison) agreesWhenFused(start wave.Start) bool {
	c.program.Fuse = true
	defer func() { c.program.Fuse = false }()
	if c.runProgram(start) != nil || c.program.Misbehaved != 0 {
		return false
	}
	d, _ := c.runMachine(start)
	return d == nil
}
