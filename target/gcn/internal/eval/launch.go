package eval

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/mirrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// The limits of a launch.
const (
	MaxGroupSize = 1024       // work-items
	MaxWaveSteps = 50_000_000 // instructions that one wave may run
)

// LaunchConfig describes a dispatch.
type LaunchConfig struct {
	CPU       string
	Features  string
	Groups    [3]uint32 // along each axis; 0 stands for 1
	GroupSize [3]uint32 // likewise
	Args      []Arg
	Globals   map[string][]byte // the contents of global variables, by name; read back like buffers
}

// Arg is one of a kernel's arguments.
type Arg struct {
	bytes    []byte
	isBuffer bool
}

// Buffer passes a pointer to global memory that holds data. [Launch] copies the memory back into
// data when the kernel is done.
func Buffer(data []byte) Arg { return Arg{data, true} }

// Scalar passes a number by value.
func Scalar[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64](x T) Arg {
	bytes, _ := binary.Append(nil, binary.LittleEndian, x) // every T has a fixed size
	return Arg{bytes: bytes}
}

// Launch runs a kernel as the hardware would: one work-group after another, and within a group
// each wave in turn up to its next barrier.
func Launch(m *mir.Function, l LaunchConfig) error {
	cpu, err := wave.NewProcessor(l.CPU, l.Features)
	if err != nil {
		return err
	}
	items := 1
	for axis := range l.Groups {
		l.Groups[axis], l.GroupSize[axis] = cmp.Or(l.Groups[axis], 1), cmp.Or(l.GroupSize[axis], 1)
		if items *= int(l.GroupSize[axis]); items > MaxGroupSize {
			return fmt.Errorf("a work-group has at most %d work-items", MaxGroupSize)
		}
	}
	g := &grid{LaunchConfig: l, m: m, cpu: cpu, items: items, layout: wave.NewLayout(), buffers: map[uint64][]byte{}}
	g.layout.Spacious = true
	g.memory.Reset(wave.Inputs{Style: wave.Zeros})
	for range (items + cpu.Lanes - 1) / cpu.Lanes {
		machine, err := mirrun.New(m, cpu, g.layout, true)
		if err != nil {
			return err
		}
		machine.Memory, machine.Aligned = &g.memory, true
		g.waves = append(g.waves, machine)
	}
	g.writeArguments()
	x, y := uint64(l.Groups[0]), uint64(l.Groups[1])
	for group := range x * y * uint64(l.Groups[2]) {
		if err := g.runGroup([3]uint32{uint32(group % x), uint32(group / x % y), uint32(group / x / y)}); err != nil {
			return err
		}
	}
	return g.readBack()
}

// grid is a launch in progress.
type grid struct {
	LaunchConfig
	m            *mir.Function
	cpu          *wave.Processor
	items        int // in a work-group
	layout       *wave.Layout
	memory       wave.Memory
	waves        []*mirrun.Machine
	buffers      map[uint64][]byte // by address
	implicitArgs uint64
}

func (g *grid) put(address uint64, size int, value uint64) {
	g.memory.Store(0, wave.Location{Address: address}, size, value, 0)
}

func (g *grid) putBytes(address uint64, data []byte) {
	for i, b := range data {
		g.put(address+uint64(i), 1, uint64(b))
	}
}

// writeArguments lays out the buffers, the kernarg segment and the dispatch packet, as the HSA
// runtime does for code object version 5.
func (g *grid) writeArguments() {
	// Each buffer starts just below a 4 GiB boundary, so that a lost carry shows.
	const firstBuffer, bufferSpacing = 0x1000_ffff_ff00, 1 << 36
	at := uint64(wave.KernargAddress)
	for i, arg := range g.Args {
		if arg.isBuffer {
			address := firstBuffer + uint64(i)*bufferSpacing
			g.buffers[address] = arg.bytes
			arg = Scalar(address)
		}
		size := uint64(max(len(arg.bytes), 1))
		at = (at + size - 1) / size * size
		g.putBytes(at, arg.bytes)
		at += size
	}
	for name, data := range g.Globals {
		g.buffers[g.layout.Global(name)] = data
	}
	for address, data := range g.buffers {
		g.putBytes(address, data)
	}
	g.implicitArgs = max((at+7)&^7, implicitArgsAddress(g.m))
	const (
		hiddenGroupSizes, hiddenDimensions, hiddenPrivateBase, hiddenSharedBase = 12, 64, 192, 196
		packetGroupSizes, packetGridSizes, packetKernarg                        = 4, 12, 40
		axes                                                                    = 3
	)
	for axis := range uint64(axes) {
		groups, size := uint64(g.Groups[axis]), uint64(g.GroupSize[axis])
		g.put(g.implicitArgs+4*axis, 4, groups)
		g.put(g.implicitArgs+hiddenGroupSizes+2*axis, 2, size)
		g.put(wave.DispatchAddress+packetGroupSizes+2*axis, 2, size)
		g.put(wave.DispatchAddress+packetGridSizes+4*axis, 4, groups*size)
		if axis == 0 || groups*size > 1 {
			g.put(g.implicitArgs+hiddenDimensions, 2, axis+1)
		}
	}
	g.put(g.implicitArgs+hiddenPrivateBase, 4, wave.PrivateAperture)
	g.put(g.implicitArgs+hiddenSharedBase, 4, wave.SharedAperture)
	g.put(wave.DispatchAddress+packetKernarg, 8, wave.KernargAddress)
}

// modeOf reads the floating-point mode from machineFunctionInfo.
func modeOf(m *mir.Function) (mode dag.Mode) {
	for key, flag := range map[string]dag.Mode{
		"ieee": dag.NoIEEE, "dx10-clamp": dag.NoDX10Clamp,
		"fp32-input-denormals": dag.FlushF32Inputs, "fp32-output-denormals": dag.FlushF32Outputs,
		"fp64-fp16-input-denormals": dag.FlushF64F16Inputs, "fp64-fp16-output-denormals": dag.FlushF64F16Outputs,
	} {
		if m.Info[key] == "false" {
			mode |= flag
		}
	}
	return mode
}

// runGroup runs one work-group. It finds in LDS and scratch what the previous one left there.
func (g *grid) runGroup(id [3]uint32) error {
	for i, machine := range g.waves {
		first := i * g.cpu.Lanes
		d := &wave.Dispatch{Launched: true, Group: id, GroupSize: g.GroupSize, FirstItem: first, ImplicitArgs: g.implicitArgs}
		presets := wave.FixedRegisters(g.cpu, frameOf(g.m, dag.Frame{}))
		presetABI(presets, g.m, g.cpu, d)
		machine.Reset(mirrun.Start{
			Inputs: wave.Inputs{Seed: uint64(i), Style: wave.Random}, Exec: g.cpu.AllLanes() >> max(first+g.cpu.Lanes-g.items, 0),
			Mode: modeOf(g.m), Dispatch: d, Steps: MaxWaveSteps, Presets: presets,
		})
	}
	var failure error
	for running := slices.Clone(g.waves); len(running) > 0 && failure == nil; {
		running = slices.DeleteFunc(running, func(machine *mirrun.Machine) bool {
			ended, err := machine.Run()
			failure = cmp.Or(failure, err)
			return ended
		})
	}
	if failure != nil {
		return fmt.Errorf("work-group %v: %w", id, failure)
	}
	return nil
}

// readBack copies the buffers out, and checks the bytes just outside each.
func (g *grid) readBack() error {
	const guardBytes = 64
	for address, data := range g.buffers {
		for i := -guardBytes; i < len(data)+guardBytes; i++ {
			b, _ := g.memory.Load(wave.Location{Address: address}.Plus(i), 1)
			if i >= 0 && i < len(data) {
				data[i] = byte(b)
			} else if b != 0 {
				return errors.New("the kernel wrote outside a buffer")
			}
		}
	}
	return nil
}
