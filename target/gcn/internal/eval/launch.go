package eval

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/descriptor"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/mirrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// maxWaveSteps is how many instructions one wave of a launch may run.
const maxWaveSteps = 50_000_000

// Kernel is what a launch runs.
type Kernel struct {
	Chip   *chip.Chip
	Source *dag.Function // for its parameters, variables and work-group sizes
	Code   Code
	// Others and Image are the other functions and the loaded code object of a compiled kernel.
	Others []*mir.Function
	Image  *Image
}

// Grid is the shape of a launch. A size of 0 stands for 1.
type Grid struct {
	Groups    [3]uint32 // work-groups along each axis
	GroupSize [3]uint32 // work-items of a group along each axis; at most 1,024 in all
	// Globals has the contents of global variables, by name. They are read back like buffers.
	Globals map[string][]byte
	// LDSBytes is the work-group memory that the launch adds to the kernel's own.
	LDSBytes uint32
}

// launch is one in progress.
type launch struct {
	Kernel
	Grid
	cpu          *wave.Processor
	items        int // in a work-group
	layout       *wave.Layout
	entry        *entry
	memory       wave.Memory
	regions      []region
	waves        []*mirrun.Machine
	running      *mirrun.Machine
	presets      wave.Presets
	implicitArgs uint64
}

// region is global memory that the kernel may use.
type region struct {
	start, size uint64
	readOnly    bool
	host        []byte // where it is read back to, or nil
}

// Launch runs a kernel as the hardware would: one work-group after another, and within a group
// each wave in turn up to its next barrier.
func Launch(kernel Kernel, grid Grid, args []Arg) error {
	var arena wave.Arena
	defer arena.Release()
	l := &launch{Kernel: kernel, Grid: grid, cpu: wave.NewProcessor(kernel.Chip), layout: wave.NewLayout()}
	l.layout.Spacious, l.presets.Arena = true, &arena
	l.memory.Reset(wave.Inputs{Style: wave.Zeros})
	if err := l.checkShape(); err != nil {
		return err
	}
	if err := l.passArguments(args); err != nil {
		return err
	}
	if err := l.load(&arena); err != nil {
		return err
	}
	x, y := uint64(l.Groups[0]), uint64(l.Groups[1])
	for group := range x * y * uint64(l.Groups[2]) {
		if err := l.runGroup([3]uint32{uint32(group % x), uint32(group / x % y), uint32(group / x / y)}); err != nil {
			return err
		}
	}
	for _, r := range l.regions {
		l.memory.Get(wave.Location{Address: r.start}, r.host)
	}
	return nil
}

func (l *launch) checkShape() error {
	if !isKernel(l.Source) {
		return fmt.Errorf("@%s is not a kernel", l.Source.Name)
	}
	l.items = 1
	for axis := range l.Groups {
		l.Groups[axis], l.GroupSize[axis] = cmp.Or(l.Groups[axis], 1), cmp.Or(l.GroupSize[axis], 1)
		l.items *= int(min(l.GroupSize[axis], abi.MaxGroupSize+1))
		if uint64(l.Groups[axis])*uint64(l.GroupSize[axis]) > 1<<32-1 {
			return errors.New("a grid has fewer than 2^32 work-items along each axis")
		}
	}
	switch k := l.Source.Kernel; {
	case k.GroupSize[0] != 0 && k.GroupSize != l.GroupSize:
		return fmt.Errorf("the work-group size is %v, but the kernel requires %v", l.GroupSize, k.GroupSize)
	case l.items > int(abi.GroupLimit(k)):
		return fmt.Errorf("a work-group of this kernel has at most %d work-items", abi.GroupLimit(k))
	case uint64(l.Code.LDSBytes)+uint64(l.LDSBytes) > uint64(l.Chip.LDSBytes):
		return fmt.Errorf("a work-group has at most %d bytes of LDS", l.Chip.LDSBytes)
	}
	return nil
}

// put writes the low bytes of a number to global memory.
func (l *launch) put(address uint64, size int, value uint64) {
	l.memory.Put(wave.Location{Address: address}, binary.LittleEndian.AppendUint64(nil, value)[:size])
}

// share makes a region of some of the host's memory.
func (l *launch) share(address uint64, data []byte) {
	l.memory.Put(wave.Location{Address: address}, data)
	l.regions = append(l.regions, region{start: address, size: uint64(len(data)), host: data})
}

// passArguments lays out the buffers, the kernarg segment and the dispatch packet, as the HSA runtime does.
func (l *launch) passArguments(args []Arg) error {
	params, err := parametersOf(l.Source)
	if err != nil {
		return err
	}
	if len(args) != len(params) {
		return fmt.Errorf("@%s has %d parameters, but is given %d arguments", l.Source.Name, len(params), len(args))
	}
	addresses := placeBuffers(args)
	for i, arg := range args {
		if err := params[i].check(i, arg); err != nil {
			return err
		}
		if arg.kind == pointer {
			l.share(addresses[i], arg.bytes)
			arg = Scalar(addresses[i])
		}
		l.memory.Put(wave.Location{Address: wave.KernargAddress + params[i].offset}, arg.bytes)
	}
	l.implicitArgs = implicitArgsAfter(kernargBytes(l.Source, l.Code))
	l.describeGrid()
	return nil
}

// placeBuffers returns an address for each argument that is a buffer. Those that overlap on the host do so there.
func placeBuffers(args []Arg) []uint64 {
	// Each buffer starts just below a 4 GiB boundary, so that a lost carry shows.
	const firstBuffer, bufferSpacing = 0x1000_ffff_ff00, 1 << 36
	onHost := func(i int) uint64 { return uint64(reflect.ValueOf(args[i].bytes).Pointer()) }
	var buffers []int
	for i, arg := range args {
		if arg.kind == pointer {
			buffers = append(buffers, i)
		}
	}
	slices.SortFunc(buffers, func(a, b int) int { return cmp.Compare(onHost(a), onHost(b)) })
	addresses := make([]uint64, len(args))
	var first int  // of the buffers that overlap
	var end uint64 // of those, on the host
	for _, i := range buffers {
		if onHost(i) >= end {
			first = i
		}
		addresses[i] = firstBuffer + uint64(first)*bufferSpacing + onHost(i) - onHost(first)
		end = max(end, onHost(i)+uint64(len(args[i].bytes)))
	}
	return addresses
}

func (l *launch) describeGrid() {
	const (
		hiddenDimensions, hiddenLDSBytes                 = 64, 120
		packetGroupSizes, packetGridSizes, packetKernarg = 4, 12, 40
		packetBytes, queueBytes                          = 64, 256
	)
	for axis := range uint64(len(l.Groups)) {
		groups, size := uint64(l.Groups[axis]), uint64(l.GroupSize[axis])
		l.put(l.implicitArgs+abi.HiddenGroupCounts+4*axis, 4, groups)
		l.put(l.implicitArgs+abi.HiddenGroupSizes+2*axis, 2, size)
		l.put(wave.DispatchAddress+packetGroupSizes+2*axis, 2, size)
		l.put(wave.DispatchAddress+packetGridSizes+4*axis, 4, groups*size)
		if axis == 0 || groups*size > 1 {
			l.put(l.implicitArgs+hiddenDimensions, 2, axis+1)
		}
	}
	l.put(l.implicitArgs+hiddenLDSBytes, 4, uint64(l.LDSBytes))
	l.put(l.implicitArgs+abi.HiddenQueue, 8, wave.QueueAddress)
	l.put(wave.DispatchAddress+packetKernarg, 8, wave.KernargAddress)
	holdApertures(l.layout, l.implicitArgs)
	segmentBytes := l.implicitArgs + abi.HiddenBytes - wave.KernargAddress
	l.regions = append(l.regions,
		region{start: wave.KernargAddress, size: segmentBytes, readOnly: true},
		region{start: wave.DispatchAddress, size: packetBytes, readOnly: true},
		region{start: wave.QueueAddress, size: queueBytes, readOnly: true})
}

// load decodes the code for each wave of a group, and gives the variables their memory.
func (l *launch) load(arena *wave.Arena) error {
	program := mirrun.Program{Functions: l.reachable(), Launched: true}
	info := viewOf(l.Source, l.Code.Info)
	l.entry = newEntry(l.cpu, &info)
	if d := l.Code.Descriptor; d != nil {
		if err := checkDescriptor(l.cpu, l.Code, program.Functions...); err != nil {
			return err
		}
		l.entry = describedBy(l.cpu, d)
	}
	if l.Image != nil {
		l.regions = append(l.regions, l.Image.load(l.layout)...)
	}
	placeGlobals(l.layout, l.Source, l.Code)
	l.layout.LDSBytes, l.layout.FrameEnd = int64(l.Code.LDSBytes), l.scratchBytes()
	setup := wave.Setup{CPU: l.cpu, Layout: l.layout, Arena: arena, Final: l.Code.Stage == machine.Allocated}
	for range (l.items + l.cpu.Lanes - 1) / l.cpu.Lanes {
		m, err := mirrun.New(program, setup)
		if err != nil {
			return err
		}
		m.Memory, m.Aligned, m.InBounds = &l.memory, true, true
		l.waves = append(l.waves, m)
	}
	l.layout.Fill(&l.memory)
	l.memory.Watch = l.watch
	return l.mapVariables()
}

// reachable returns the kernel, and then the functions that it may call: those that it or they name, or all
// if one of them has a call that names none.
func (l *launch) reachable() []*mir.Function {
	found := []*mir.Function{l.Code.Function}
	for i := 0; i < len(found); i++ {
		callsAny, named := false, map[string]bool{}
		eachInstr(found[i], func(opcode string, operands []machine.Operand) {
			isDirect := false
			for _, o := range operands {
				if o.Kind == machine.Global || o.Kind == machine.External {
					named[irmodule.PlainName(found[i].Symbols[o.Value].Name)], isDirect = true, true
				}
			}
			callsAny = callsAny || !isDirect && (opcode == "SI_CALL" || strings.HasPrefix(opcode, "SI_TCRETURN"))
		})
		for _, f := range l.Others {
			if !f.IsEntry && (callsAny || named[irmodule.PlainName(f.Name)]) && !slices.Contains(found, f) {
				found = append(found, f)
			}
		}
	}
	return found
}

// mapVariables gives a region to each variable that the code object does not hold, and fills those that
// the caller gives.
func (l *launch) mapVariables() error {
	sizes := map[string]uint64{}
	for _, g := range l.Source.Globals {
		if sizes[irmodule.PlainName(g.Name)] = uint64(g.Size); l.Image == nil && !isLocal(g) {
			l.memory.Put(wave.Location{Address: l.layout.Global(g.Name)}, g.Data)
		}
	}
	if l.Image != nil {
		sizes = l.Image.sizes
	}
	for name, data := range l.Globals {
		size, isDeclared := sizes[name]
		if isDeclared && uint64(len(data)) > size || len(data) > wave.GlobalSpacing {
			return fmt.Errorf("the grid has %d bytes for @%s, which has %d",
				len(data), name, cmp.Or(size, wave.GlobalSpacing))
		}
		l.share(l.layout.Global(name), data)
	}
	for name, address := range l.layout.Globals() {
		size, isDeclared := sizes[name]
		_, isGiven := l.Globals[name]
		switch {
		case isDeclared && l.Image == nil:
			l.regions = append(l.regions, region{start: address, size: size})
		case !isDeclared && !isGiven && address>>32 != 0:
			l.regions = append(l.regions, region{start: address, size: wave.GlobalSpacing})
		}
	}
	return nil
}

// scratchBytes returns the size of a lane's scratch, or 0 if that is not settled.
func (l *launch) scratchBytes() uint64 {
	// dynamicStack is what the launch adds for a kernel whose descriptor gives only the least that it needs.
	const dynamicStack = 1 << 16
	d := l.Code.Descriptor
	if d == nil {
		return 0
	}
	return uint64(d.Get(descriptor.ScratchBytes)) + dynamicStack*uint64(d.Get(descriptor.DynamicStack))
}

// watch stops a wave that leaves the memory which the launch has given it.
func (l *launch) watch(at wave.Location, size int, writes bool) {
	d, end := l.Code.Descriptor, at.Offset()+uint64(size)
	switch {
	case at.Space == wave.Global && !l.allows(at.Address, uint64(size), writes):
		verb := "reads"
		if writes {
			verb = "writes"
		}
		l.running.Fail("it %s %v, outside every buffer that it may use", verb, at)
	case d == nil:
	case at.Space == wave.Local && end > uint64(d.Get(descriptor.LDSBytes))+uint64(l.LDSBytes):
		l.running.Fail("it uses %v, beyond the %d bytes that it has", at, d.Get(descriptor.LDSBytes)+l.LDSBytes)
	case at.Space == wave.Private && end > l.layout.FrameEnd:
		l.running.Fail("it uses %v, beyond the %d bytes that its descriptor declares", at, l.layout.FrameEnd)
	}
}

// allows lets a load run on to the end of its line, as one that was widened by its alignment may.
func (l *launch) allows(address, size uint64, writes bool) bool {
	const lineBytes = 64
	return slices.ContainsFunc(l.regions, func(r region) bool {
		end := r.start + r.size
		if !writes {
			end = round.Up(end, lineBytes)
		}
		return r.start <= address && address < end && size <= end-address && (!writes || !r.readOnly)
	})
}

// runGroup runs one work-group. It finds in LDS and scratch what the previous one left there.
func (l *launch) runGroup(id [3]uint32) error {
	for i, m := range l.waves {
		m.Reset(l.startOf(id, i))
	}
	for waiting := slices.Clone(l.waves); len(waiting) > 0; waiting = waiting[1:] {
		l.running = waiting[0]
		ended, err := l.running.Run()
		if err != nil {
			return fmt.Errorf("work-group %v: %w", id, err)
		}
		if !ended {
			waiting = append(waiting, l.running)
		}
	}
	return nil
}

func (l *launch) startOf(group [3]uint32, waveNumber int) wave.Start {
	first := waveNumber * l.cpu.Lanes
	start := wave.Start{
		Inputs:  wave.Inputs{Seed: uint64(waveNumber), Style: wave.Random},
		Exec:    l.cpu.AllLanes() >> max(first+l.cpu.Lanes-l.items, 0),
		Mode:    l.Code.Mode,
		Steps:   maxWaveSteps,
		Presets: &l.presets,
		Dispatch: &wave.Dispatch{
			Launched: true, Group: group, GroupSize: l.GroupSize, FirstItem: first, ImplicitArgs: l.implicitArgs,
		},
	}
	l.presets.Clear()
	if l.Code.Stage != machine.Allocated {
		l.entry.preset(&l.presets, start.Dispatch, l.layout.StackTop, everyRegister)
		return start
	}
	l.presets.SetHardware(everyRegister)
	l.entry.presetArguments(&l.presets, start.Dispatch, everyRegister)
	l.entry.presetScratch(&l.presets)
	if d := l.Code.Descriptor; d != nil {
		start.Mode = modeOf(l.cpu, d, start.Mode)
		l.preload(d)
	}
	return start
}

// preload puts the first words of the arguments in the last user registers.
func (l *launch) preload(d *descriptor.Descriptor) {
	count := d.Get(descriptor.PreloadLength)
	for i := range count {
		var word [4]byte
		l.memory.Get(wave.Location{Address: wave.KernargAddress + 4*uint64(i)}, word[:])
		l.presets.Set(machine.PhysReg(d.Get(descriptor.UserSGPRs)-count+i), binary.LittleEndian.Uint32(word[:]))
	}
}
