package funcinfo

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Kernel says how a kernel is launched, and in what state it starts.
type Kernel struct {
	Inputs Inputs
	// UserSGPRs counts those before the work-group ids. The last PreloadedSGPRs of them hold the first
	// words of the arguments.
	UserSGPRs, PreloadedSGPRs int
	// StartSGPRs is how many SGPRs it must be given even if its code names fewer.
	StartSGPRs int

	params                     []Argument
	hidden                     hiddenPart
	SegmentBytes, SegmentAlign uint32

	// MaxWaves is the most waves that are to share a SIMD, and GroupWaves the most that its LDS and the
	// size of its work-groups allow.
	MaxWaves, GroupWaves int
	// Each of the rest is zero if it is not given.
	GroupSize, GroupSizeHint, MaxGroups [3]uint32
	UniformGroups                       bool   // no work-group is cut short by the edge of the grid
	Kind                                string // "init" or "fini"
	VectorTypeHint, EnqueueSymbol       string
}

// Inputs has the register in which each input arrives. One that is given in another way has [elsewhere].
type Inputs [abi.NumInputs]abi.Register

var elsewhere = abi.Register{First: unit.None}

// Has reports whether a kernel is given an input.
func (inputs *Inputs) Has(in abi.Input) bool { return inputs[in] != abi.Register{} }

func (inputs *Inputs) first(in abi.Input) machine.PhysReg {
	if !inputs.Has(in) {
		return unit.None
	}
	return inputs[in].First
}

func (r *Reader) readKernel(f *dag.Function, declared *irmodule.Function, info *Info) (err error) {
	const usualFields = 32 // for so many, nothing is allocated
	k, carried := new(Kernel), appendFields(make(fields, 0, usualFields), f.Carried)
	switch {
	case abi.IsLowered(f):
		info.LDSBytes = f.Kernel.LDSBytes
		r.describeLowered(f, k)
	case declared == nil || carried.register(abi.ItemX.Field()) == "":
		return errors.New("nothing says what this kernel's registers hold when it starts; " +
			"get it from gcn-isel capture, or give it param lines in place of its live-ins and its module")
	default:
		if info.LDSBytes, err = carried.number("ldsSize"); err != nil {
			return err
		}
		if err := cmp.Or(r.readInputs(carried, declared, k), info.Module.readLaunch(declared, k)); err != nil {
			return err
		}
	}
	if most := r.chip.LDSBytes; uint64(info.LDSBytes) > uint64(most) {
		return fmt.Errorf("a work-group has at most %d bytes of LDS, not %d", most, info.LDSBytes)
	}
	info.Kernel = k
	info.SegmentBuffer, info.FlatScratchInit = k.Inputs.first(abi.PrivateSegment), k.Inputs.first(abi.FlatScratchInit)
	info.SegmentOffsetOfWave = k.Inputs.first(abi.WaveOffset)
	return nil
}

func (r *Reader) describeLowered(f *dag.Function, k *Kernel) {
	layout := r.abi.Layout(f)
	k.Inputs, k.UserSGPRs = layout.Registers, layout.UserRegisters
	k.GroupSize, k.UniformGroups = f.Kernel.GroupSize, true
	var hidden uint32
	if layout.Has(abi.HiddenArguments) {
		hidden = abi.HiddenBytes
	}
	k.params = make([]Argument, 0, len(f.Params))
	for i, at := range abi.Arguments(f.Params) {
		param := &f.Params[i]
		a := Argument{Name: param.Name, Offset: uint32(at.Offset), Size: uint32(at.Size), Kind: "by_value"}
		if param.Pointer {
			a.pointTo(uint32(param.Space), abi.LocalPointerAlign)
		}
		k.params = append(k.params, a)
		k.SegmentBytes, k.SegmentAlign = a.Offset+a.Size, max(k.SegmentAlign, uint32(at.Align))
	}
	k.endSegment(hidden, 0)
}

// readInputs reads a captured kernel's registers. The descriptor can only say which inputs there are, so
// they must be where the hardware puts them.
func (r *Reader) readInputs(carried fields, declared *irmodule.Function, k *Kernel) error {
	preloaded, err := carried.number("numKernargPreloadSGPRs")
	started, startedErr := carried.number("numWaveDispatchSGPRs")
	if err = cmp.Or(err, startedErr); err != nil {
		return err
	}
	if k.StartSGPRs = int(min(started, isa.MaxSGPRs)); r.preloadsArguments { // elsewhere they are padding
		k.PreloadedSGPRs = int(preloaded)
	}
	next := 0
	for in := range abi.HiddenArguments {
		if in == abi.GroupX {
			const maxUserSGPRs = 16
			if next += int(preloaded); next > maxUserSGPRs {
				return fmt.Errorf("it has %d user SGPRs, but the hardware fills at most %d", next, maxUserSGPRs)
			}
			k.UserSGPRs = next
		}
		name := carried.register(in.Field())
		if name == "" {
			continue
		}
		register, _ := r.names.Register(name)
		k.Inputs[in] = abi.Register{First: register.PhysReg(), Words: register.NumWords()}
		expected := abi.Register{First: isa.SGPR0 + machine.PhysReg(next), Words: in.Words()}
		if in < abi.ItemX && k.Inputs[in] != expected {
			return fmt.Errorf("its argumentInfo has %s in $%s, but %s puts that at $sgpr%d",
				in.Field(), name, r.chip.Name, next)
		}
		next += in.Words()
	}
	if r.groupsInTrapRegisters { // which argumentInfo leaves out
		k.Inputs[abi.GroupX] = elsewhere
		for i, axis := range [...]string{"y", "z"} {
			// A cluster's id arrives where the group's does.
			waives := declared.Attributes.Has
			if !waives("amdgpu-no-workgroup-id-"+axis) || !waives("amdgpu-no-cluster-id-"+axis) {
				k.Inputs[abi.GroupY+abi.Input(i)] = elsewhere
			}
		}
	}
	return nil
}

// readLaunch reads what a captured kernel's IR tells the runtime.
func (m *Module) readLaunch(f *irmodule.Function, k *Kernel) error {
	read := func(numbers []uint32, key string) error {
		list, _ := f.Attributes.Get(key)
		return readNumbers(numbers, irmodule.Attribute{Key: key, Value: list})
	}
	hidden := [...]uint32{abi.HiddenBytes}
	err := cmp.Or(
		m.readArguments(f, k),
		m.readHints(f, k),
		read(hidden[:], "amdgpu-implicitarg-num-bytes"),
		read(k.MaxGroups[:], "amdgpu-max-num-workgroups"),
	)
	if f.Attributes.Has("amdgpu-no-implicitarg-ptr") {
		hidden[0] = 0
	}
	k.endSegment(min(hidden[0], math.MaxUint16), m.servicesOf(f))
	for axis, most := range k.MaxGroups {
		if most == math.MaxUint32 {
			k.MaxGroups[axis] = 0
		}
	}
	uniform, _ := f.Attributes.Get("uniform-work-group-size")
	k.UniformGroups = uniform == "true"
	switch {
	case f.Attributes.Has("device-init"):
		k.Kind = "init"
	case f.Attributes.Has("device-fini"):
		k.Kind = "fini"
	}
	return err
}

func (m *Module) readHints(f *irmodule.Function, k *Kernel) (err error) {
	var room [3]irmodule.Operand
	read := func(name string) []irmodule.Operand {
		tuple, readErr := m.outline.AppendAttached(room[:0], f, name)
		err = cmp.Or(err, readErr)
		return tuple
	}
	fillNumbers(k.GroupSize[:], read("reqd_work_group_size"))
	fillNumbers(k.GroupSizeHint[:], read("work_group_size_hint"))
	if hint := read("vec_type_hint"); len(hint) == 2 && hint[0].Type != nil {
		k.VectorTypeHint = openCLName(hint[0].Type, hint[1].Value.Offset != 0)
	}
	if handle := read("associated"); len(handle) == 1 && m.isKernelHandle(handle[0].Value.Symbol) {
		k.EnqueueSymbol = handle[0].Value.Symbol
	}
	return err
}

// isKernelHandle reports whether a variable is one through which the device launches a kernel.
func (m *Module) isKernelHandle(name string) bool {
	g := m.outline.Global(name)
	if g == nil {
		return false
	}
	v, err := m.outline.Variable(g)
	return err == nil && v.Section == ".amdgpu.kernel.runtime.handle"
}

// openCLName returns the name that OpenCL C has for a scalar or a vector type.
func openCLName(t *irmodule.Type, isSigned bool) string {
	switch {
	case t.Kind == irmodule.Vector:
		return fmt.Sprint(openCLName(t.Elem, isSigned), t.Len)
	case t.Kind == irmodule.Integer && !isSigned:
		return "u" + openCLName(t, true)
	case t.Kind == irmodule.Integer:
		return cmp.Or(map[uint64]string{8: "char", 16: "short", 32: "int", 64: "long"}[t.Bits], fmt.Sprint("i", t.Bits))
	}
	floats := map[irmodule.Kind]string{irmodule.Half: "half", irmodule.Float: "float", irmodule.Double: "double"}
	return cmp.Or(floats[t.Kind], "unknown")
}
