package eval

import (
	"errors"
	"fmt"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/descriptor"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// brokenRule is a fault of final code that shows without running it.
type brokenRule struct{ cause string }

func (b *brokenRule) Error() string { return b.cause }

func broken(format string, args ...any) error { return &brokenRule{fmt.Sprintf(format, args...)} }

// finalCode is what a comparison needs for code that has been through a back end.
type finalCode struct {
	*comparison
	frame    *frame
	hardware *entry // how a kernel starts; nil for any other function
	given    wave.Presets
	ldsBytes uint64 // that a kernel declares
	doubt    string // why a difference would not show a fault; mostly empty
	findings
}

// findings say where the DAG went in one run. Seeded pointers and indices often leave their objects.
type findings struct {
	wentNowhere bool
	leftLDS     bool // it went past what the kernel declares
	leftObjects bool // it used scratch outside its own stack objects
	usedSpills  bool // it used bytes of the frame that are the back end's
	spilled     bool // the machine wrote such bytes
}

func newFinalCode(c *comparison, arena *wave.Arena) (*finalCode, error) {
	code := c.code
	if code.IsEntry && (!isKernel(c.f) || !c.cpu.Chip.IsHSA()) && code.FrameBytes > 0 && !c.cpu.SetsUpScratch {
		return nil, errors.New("only an HSA kernel's way to set up its stack has a model")
	}
	f := &finalCode{comparison: c, ldsBytes: uint64(code.LDSBytes)}
	f.given.Arena = arena
	if isKernel(c.f) {
		f.hardware, c.layout.LDSBytes = newEntry(c.cpu, &code.Info), int64(code.LDSBytes)
	}
	if d := code.Descriptor; d != nil {
		f.hardware, f.ldsBytes = describedBy(c.cpu, d), uint64(d.Get(descriptor.LDSBytes))
		if len(code.Arguments) == 0 {
			c.entry.slots = f.hardware.slots
		}
		if err := checkDescriptor(c.cpu, code, code.Function); err != nil {
			return nil, err
		}
	}
	var err error
	if f.frame, err = newFrame(c.cpu, c.f, code.Function, c.layout); err != nil {
		return nil, err
	}
	f.doubt = f.frame.doubt
	return f, nil
}

// adjust turns the DAG's start into the machine's, from which a prologue leads to the other.
func (f *finalCode) adjust(start *wave.Start) {
	source, p := start.Presets, &f.given
	start.Presets = p
	p.Clear()
	if f.hardware == nil {
		p.CopyFrom(source)
		if !f.code.IsEntry {
			p.Set(wave.StackPointer, uint32(f.frame.incoming*f.cpu.StackScale()))
		} else if !f.cpu.SetsUpScratch {
			p.SetPair(isa.FlatScratch, 0) // it is for the prologue to set
		}
		return
	}
	if d := f.code.Descriptor; d != nil {
		start.Mode = modeOf(f.cpu, d, start.Mode)
	}
	p.SetHardware(everyRegister)
	f.hardware.presetArguments(p, start.Dispatch, everyRegister)
	f.passLiveIns(source)
	f.hardware.presetScratch(p)
}

// passLiveIns gives a kernel the seeded values of the DAG's live-ins, each in the register in which the
// hardware puts what it stands for.
func (f *finalCode) passLiveIns(source *wave.Presets) {
	pass := func(from, to machine.Operand) {
		for word := range min(from.NumWords(), to.NumWords()) {
			if row := source.Get(from.Word(word).PhysReg()); row != nil {
				*f.given.Edit(to.Word(word).PhysReg()) = *row
			}
		}
	}
	for _, in := range f.program.Inputs {
		if in.Physical.IsRegister() && f.isPreloaded(in.Physical) {
			pass(in.Physical, in.Physical)
		}
	}
	for name, from := range f.entry.slots {
		if to, ok := f.hardware.slots[name]; ok {
			pass(from.register, to.register)
		}
	}
	for _, r := range [...]machine.PhysReg{groupX, groupsYAndZ} {
		pass(r.Words(1), r.Words(1))
	}
}

// isPreloaded reports whether a live-in holds words of the kernel's arguments.
func (f *finalCode) isPreloaded(register machine.Operand) bool {
	if f.entry.isSlot(register) {
		return false
	}
	d, first := f.code.Descriptor, uint32(register.PhysReg())
	if d == nil {
		return true
	}
	return first < d.Get(descriptor.UserSGPRs) && d.Has(descriptor.PreloadLength)
}

func (f *finalCode) isPastLDS(at wave.Location, size int) bool {
	isGDS := at.Address>>32 != 0
	return f.hardware != nil && at.Space == wave.Local && !isGDS && at.Offset()+uint64(size) > f.ldsBytes
}

func (f *finalCode) watchProgram(at wave.Location, size int, _ bool) {
	f.wentNowhere = f.wentNowhere || at.Space == wave.Nowhere
	f.leftLDS = f.leftLDS || f.isPastLDS(at, size)
	if last := at.Plus(size - 1); at.Space == wave.Private {
		f.leftObjects = f.leftObjects || !f.frame.inObject(at) || !f.frame.inObject(last)
		f.usedSpills = f.usedSpills || f.frame.isSpill(at) || f.frame.isSpill(last)
	}
}

// watchMachine keeps the machine within what it declares, unless the DAG went beyond that too.
func (f *finalCode) watchMachine(at wave.Location, size int, writes bool) {
	f.spilled = f.spilled || writes && f.frame.isSpill(at)
	switch {
	case f.wentNowhere:
	case f.isPastLDS(at, size) && !f.leftLDS:
		f.machine.Fail("it uses %v, and the kernel declares %d bytes", at, f.ldsBytes)
	case at.Space == wave.Private && !f.leftObjects && !f.frame.holds(at, size):
		f.machine.Fail("it uses %v, and its frame is from %#x up to %#x", at, f.frame.incoming, f.frame.end)
	}
}

// readsSpills reports whether a stray access of the latest run may have met what the back end keeps in the
// frame. The receiver may be nil.
func (f *finalCode) readsSpills() bool { return f != nil && f.usedSpills && f.spilled }
