// Package isa holds the facts about AMDGPU's registers and instructions that the back end works from.
package isa

import "github.com/gcn-isel/gcn-isel/internal/machine"

// The physical registers. Most have the number that a source operand gives them on gfx10.
const (
	SGPR0 machine.PhysReg = 0
	VCC   machine.PhysReg = 106 // and vcc_hi after it
	TTMP0 machine.PhysReg = 108
	M0    machine.PhysReg = 124
	Null  machine.PhysReg = 125 // of any width
	Exec  machine.PhysReg = 126 // and exec_hi after it
	// FlatScratch and XnackMask are pairs whose encoding differs between generations.
	FlatScratch machine.PhysReg = 128
	XnackMask   machine.PhysReg = 130
	Mode        machine.PhysReg = 132
	// The apertures are read as pairs, so each has two numbers here.
	SharedBase        machine.PhysReg = 134
	SharedLimit       machine.PhysReg = 136
	PrivateBase       machine.PhysReg = 138
	PrivateLimit      machine.PhysReg = 140
	PopsExitingWaveID machine.PhysReg = 239
	SCC               machine.PhysReg = 253
	VGPR0             machine.PhysReg = 256
	AGPR0             machine.PhysReg = 512

	// NumRegisters bounds the number of a physical register.
	NumRegisters = 768
)

// The sizes of the register files, at their largest.
const (
	MaxSGPRs = 106
	MaxVGPRs = 256
)

// IsScalar reports whether a register holds one value for the whole wave.
func IsScalar(r machine.PhysReg) bool { return r < VGPR0 }

// IsVGPR reports whether a register is a vector register other than an accumulator.
func IsVGPR(r machine.PhysReg) bool { return r >= VGPR0 && r < AGPR0 }

// IsAGPR reports whether a register is an accumulator.
func IsAGPR(r machine.PhysReg) bool { return r >= AGPR0 }
