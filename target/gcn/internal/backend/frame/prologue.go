package frame

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/occupancy"
)

var (
	stackPointer = unit.StackPointer.Words(1)
	framePointer = unit.FramePointer.Words(1)
)

// Run writes the prologue and the epilogues of an allocated function, and turns its returns into jumps.
func Run(u *unit.Unit) {
	if u.IsKernel() {
		if u.Usage.FrameBytes > 0 || u.Usage.Calls || u.Usage.DynamicStack || reachesScratch(u) {
			surround(u, func(w *unit.Writer) { startKernel(u, w) }, nil)
		}
		return
	}
	finishReturns(u)
	saver := saver{u: u}
	saver.park()
	for range u.Frame.WholeWave.All() {
		saver.words++
	}
	hasScalars := false
	for r := range u.Frame.Saved.All() {
		if hasScalars = hasScalars || isa.IsScalar(r); !isa.IsScalar(r) && !u.Frame.WholeWave.Has(r) {
			saver.words++
		}
	}
	if saver.words == 0 && !hasScalars && len(saver.parked) == 0 {
		return
	}
	saver.offset = Grow(u, saver.words)
	if u.Frame.Base == unit.FramePointer {
		u.Usage.FrameBytes = uint32(round.Up(int64(u.Usage.FrameBytes), stackAlign))
	}
	surround(u, saver.prologue, saver.epilogue)
}

// reachesScratch reports whether a function has an access to private memory. Without a frame its address
// is astray, but it must not go through a descriptor of garbage.
func reachesScratch(u *unit.Unit) bool {
	isPrivate := func(m dag.MemOperand) bool { return m.Space == chip.Private }
	if u.ScratchIsSetUp || !slices.ContainsFunc(u.Memory, isPrivate) {
		return false
	}
	return slices.ContainsFunc(u.Instrs, func(in machine.Instr) bool {
		return in.Memory != 0 && isPrivate(*u.MemoryOf(&in))
	})
}

// surround writes code at the function's entry, and before each instruction that leaves it.
func surround(u *unit.Unit, prologue, epilogue func(*unit.Writer)) {
	w := u.Write()
	for b := range u.NumBlocks() {
		_, body := w.Begin(b)
		if b == 0 {
			prologue(&w)
		}
		end := len(body)
		if epilogue != nil && end > 0 && leaves(u, &body[end-1]) {
			end--
		}
		w.Keep(body[:end]...)
		if end < len(body) {
			epilogue(&w)
			w.Keep(body[end])
		}
		w.End()
	}
	w.Finish()
}

func leaves(u *unit.Unit, in *machine.Instr) bool {
	info := u.Info(in)
	return in.Op == op.S_SETPC_B64_return || info.Is(isa.Call) && info.Is(isa.Terminator)
}

func finishReturns(u *unit.Unit) {
	for b := range u.NumBlocks() {
		body := u.Body(b)
		if len(body) == 0 || body[len(body)-1].Op != op.SI_RETURN {
			continue
		}
		in := &body[len(body)-1]
		results := u.OperandsOf(in)
		in.Op = op.S_SETPC_B64_return
		u.SetOperands(in, unit.ReturnAddress.Words(2))
		u.Operands = append(u.Operands, results...)
		in.Count += uint16(len(results))
	}
}

// startKernel points the wave at its own part of the scratch memory.
func startKernel(u *unit.Unit, w *unit.Writer) {
	if !u.ScratchIsSetUp {
		source := u.SegmentBuffer
		if u.ScratchInstructions {
			source = u.FlatScratchInit
		}
		if source == unit.None || u.SegmentOffsetOfWave == unit.None {
			u.Fail(nil, "it needs scratch memory, but its function info asks for no register that says where that is")
			return
		}
		if u.FlatScratchInit != unit.None {
			startFlatScratch(u, w)
		}
		if !u.ScratchInstructions {
			resource := u.ScratchResource.Words(4)
			w.Copy(resource, u.SegmentBuffer.Words(4))
			addWaveOffset(u, w, resource, resource)
		}
	}
	if u.Usage.Calls || u.Usage.DynamicStack {
		u.Usage.FrameBytes = uint32(round.Up(int64(u.Usage.FrameBytes), stackAlign))
		w.Copy(stackPointer, pointerStep(u, int64(u.Usage.FrameBytes)))
	}
}

func startFlatScratch(u *unit.Unit, w *unit.Writer) {
	start := u.FlatScratchInit.Words(2)
	if u.Generation < chip.GFX10 {
		addWaveOffset(u, w, isa.FlatScratch.Words(2), start)
		return
	}
	addWaveOffset(u, w, start, start)
	w.Emit(op.S_SETREG_B32, start.Word(0), unit.HardwareScratchLow.LowBits(machine.WordBits))
	w.Emit(op.S_SETREG_B32, start.Word(1), unit.HardwareScratchHigh.LowBits(machine.WordBits))
}

func addWaveOffset(u *unit.Unit, w *unit.Writer, sum, address machine.Operand) {
	w.Emit(op.S_ADD_U32, sum.Word(0), address.Word(0), u.SegmentOffsetOfWave.Words(1)).Flags = machine.FlagIsRead
	w.Emit(op.S_ADDC_U32, sum.Word(1), address.Word(1), machine.Imm(0))
}

// saver keeps the caller's registers: vector ones in the frame, and scalar ones in the lanes of those.
type saver struct {
	u      *unit.Unit
	offset int32
	words  int
	parked []parking
}

// parking is an AGPR that is kept in a VGPR instead.
type parking struct{ saved, in machine.PhysReg }

// park moves the AGPRs to be saved out of the frame, if there are VGPRs that nothing else touches.
func (s *saver) park() {
	u := s.u
	if !u.SharesVectorFile || u.Usage.Calls || len(u.Frame.Lanes) > 0 || u.Frame.Saved == (isa.RegisterSet{}) {
		return
	}
	taken, accumulators := u.CalleeSaved(), 0
	for _, o := range u.Operands {
		if o.Kind == machine.Physical {
			taken.AddWords(o)
			accumulators = max(accumulators, int(o.PhysReg()-isa.AGPR0)+o.NumWords())
		}
	}
	room := min(isa.MaxVGPRs, occupancy.VGPRsBeside(accumulators, u.Limits.VGPRs))
	free, saved := isa.VGPR0, u.Frame.Saved
	for r := range saved.All() {
		for taken.Has(free) && isa.IsVGPR(free) {
			free++
		}
		if isa.IsAGPR(r) && !u.Frame.WholeWave.Has(r) && int(free-isa.VGPR0) < room {
			s.parked = append(s.parked, parking{r, free})
			u.Frame.Saved.Remove(r)
			free++
		}
	}
}

func (s *saver) prologue(w *unit.Writer) {
	u := s.u
	mover := NewMover(u, w, unit.StackPointer)
	for _, p := range s.parked {
		w.Copy(p.in.Words(1), p.saved.Words(1))
	}
	s.moveVectors(&mover, Store)
	s.moveScalars(&mover, Store)
	if u.Frame.Base == unit.FramePointer {
		w.Copy(framePointer, stackPointer)
		w.Emit(op.S_ADD_I32, stackPointer, stackPointer, pointerStep(u, int64(u.Usage.FrameBytes)))
	}
}

func (s *saver) epilogue(w *unit.Writer) {
	if s.u.Frame.Base == unit.FramePointer {
		w.Copy(stackPointer, framePointer)
	}
	mover := NewMover(s.u, w, unit.StackPointer)
	s.moveScalars(&mover, Load)
	s.moveVectors(&mover, Load)
	for _, p := range s.parked {
		w.Copy(p.saved.Words(1), p.in.Words(1))
	}
}

func (s *saver) moveScalars(mover *Mover, direction Direction) {
	lane := s.u.Frame.SpilledLanes
	for r := range s.u.Frame.Saved.All() {
		if isa.IsScalar(r) {
			mover.MoveLane(direction, r.Words(1), lane)
			lane++
		}
	}
}

func (s *saver) moveVectors(mover *Mover, direction Direction) {
	u, w := s.u, mover.w
	// No register is free for an address, so the stack pointer moves to a far area.
	const reach = 2048
	offset, isFar := s.offset, int(s.offset)+s.words*wordBytes > reach
	if isFar {
		offset = 0
		w.Emit(op.S_ADD_I32, stackPointer, stackPointer, pointerStep(u, int64(s.offset)))
	}
	move := func(r machine.PhysReg) {
		mover.Move(direction, r.Words(1), offset)
		offset += wordBytes
	}
	for r := range u.Frame.Saved.All() {
		if !isa.IsScalar(r) && !u.Frame.WholeWave.Has(r) {
			move(r)
		}
	}
	if u.Frame.WholeWave != (isa.RegisterSet{}) {
		// VCC holds nothing at a call or a return.
		w.Emit(u.Wave.OrSaveExec, u.Wave.VCC, machine.Imm(-1))
		for r := range u.Frame.WholeWave.All() {
			move(r)
		}
		w.Emit(u.Wave.Move, u.Wave.Exec, u.Wave.VCC)
	}
	if isFar {
		w.Emit(op.S_ADD_I32, stackPointer, stackPointer, pointerStep(u, -int64(s.offset)))
	}
}
