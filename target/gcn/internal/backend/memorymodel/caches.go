package memorymodel

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// scope is the set of threads that an access is ordered for. A single thread counts as a wavefront.
type scope uint8

const (
	wavefront scope = iota
	workgroup
	agent
	system
	numScopes
)

// policy is the value of an instruction's cache policy field.
type policy uint32

// The policy bits before gfx12.
const (
	glc policy = 1
	slc policy = 2
	dlc policy = 4

	// gfx942 has other names, and sc0 and sc1 together give a scope.
	sc0, nt, sc1 policy = 1, 2, 16
)

// gfx12 has two fields: a temporal hint and a scope.
const (
	hintField, hintNonTemporal, hintLastUse           policy = 7, 1, 3
	scopeField, scopeEngine, scopeDevice, scopeSystem policy = 24, 8, 16, 24
)

// control is an instruction that writes back or invalidates a cache.
type control struct {
	op     machine.Opcode
	policy policy
}

// byKind has a policy for a load, a store and a read-modify-write.
type byKind [numKinds]policy

// level says how global memory is made coherent for one scope.
type level struct {
	atomic     byKind    // of an atomic access
	writeBack  []control // before a release
	invalidate []control // after an acquire
	// A wave's accesses may reach the scope's other waves out of order, so it must wait for them:
	// always, or only before a release.
	waits, waitsToRelease bool
}

// caches is the memory model of one processor: the tables of "Memory Model" in LLVM's AMDGPUUsage.
type caches struct {
	levels                [numScopes]level
	volatile, nonTemporal byKind
	hasFields             bool // the policy is gfx12's
}

func cachesOf(c *chip.Chip) caches {
	// A group's waves can run on compute units that have different first-level caches.
	isSpread := c.Has("tgsplit") || c.Generation >= chip.GFX10 && !c.Has("cumode")
	var m caches
	switch {
	case c.Generation >= chip.GFX12:
		m = gfx12Caches(isSpread)
	case c.Generation >= chip.GFX10:
		m = gfx10Caches(isSpread, c.Generation)
	case c.Has("gfx940-insts"):
		m = gfx942Caches(isSpread)
	default:
		m = gfx9Caches(isSpread, c.Has("gfx90a-insts"))
	}
	m.levels[workgroup].waits, m.levels[agent].waits, m.levels[system].waits = isSpread, true, true
	m.levels[workgroup].waitsToRelease = c.Generation >= chip.GFX10
	return m
}

func gfx9Caches(isSpread, hasIncoherentL2 bool) caches {
	device := level{atomic: byKind{load: glc}, invalidate: []control{{op: op.BUFFER_WBINVL1_VOL}}}
	m := caches{
		levels:      [numScopes]level{agent: device, system: device},
		volatile:    byKind{load: glc},
		nonTemporal: byKind{load: glc | slc, store: glc | slc},
	}
	if isSpread {
		m.levels[workgroup] = device
	}
	if hasIncoherentL2 {
		m.levels[system].writeBack = []control{{op.BUFFER_WBL2, sc0 | sc1}}
		m.levels[system].invalidate = []control{{op: op.BUFFER_INVL2}, {op: op.BUFFER_WBINVL1_VOL}}
	}
	return m
}

func gfx942Caches(isSpread bool) caches {
	beyondGroup := func(bits, ofUpdate policy) level {
		return level{
			atomic:     byKind{load: bits, store: bits, update: ofUpdate},
			writeBack:  []control{{op.BUFFER_WBL2, bits}},
			invalidate: []control{{op.BUFFER_INV, bits}},
		}
	}
	m := caches{
		levels: [numScopes]level{
			workgroup: {atomic: byKind{load: sc0, store: sc0}},
			agent:     beyondGroup(sc1, 0),
			system:    beyondGroup(sc0|sc1, sc1), // in an update, sc0 asks for the old value
		},
		volatile:    byKind{load: sc0 | sc1, store: sc0 | sc1},
		nonTemporal: byKind{load: nt, store: nt},
	}
	if isSpread {
		m.levels[workgroup].invalidate = []control{{op.BUFFER_INV, sc0}}
	}
	return m
}

func gfx10Caches(isSpread bool, generation chip.Generation) caches {
	device := level{
		atomic:     byKind{load: glc | dlc},
		invalidate: []control{{op: op.BUFFER_GL1_INV}, {op: op.BUFFER_GL0_INV}},
	}
	m := caches{volatile: byKind{load: glc | dlc}, nonTemporal: byKind{load: slc, store: glc | slc}}
	if generation == chip.GFX11 { // here dlc keeps the data out of the last-level cache
		device.atomic[load] = glc
		m.volatile[store] |= dlc
		m.nonTemporal[load] |= dlc
		m.nonTemporal[store] |= dlc
	}
	m.levels[agent], m.levels[system] = device, device
	if isSpread {
		m.levels[workgroup] = level{atomic: byKind{load: glc}, invalidate: []control{{op: op.BUFFER_GL0_INV}}}
	}
	return m
}

func gfx12Caches(isSpread bool) caches {
	at := func(bits policy) level {
		return level{atomic: byKind{bits, bits, bits}, invalidate: []control{{op.GLOBAL_INV, bits}}}
	}
	m := caches{
		levels:      [numScopes]level{agent: at(scopeDevice), system: at(scopeSystem)},
		volatile:    byKind{load: scopeSystem, store: scopeSystem},
		nonTemporal: byKind{load: hintNonTemporal, store: hintNonTemporal},
		hasFields:   true,
	}
	m.levels[system].writeBack = []control{{op.GLOBAL_WB, scopeSystem}}
	if isSpread {
		m.levels[workgroup] = at(scopeEngine)
	}
	return m
}

// with returns a policy with more bits. On gfx12 they replace the field that they are in.
func (m *caches) with(old, bits policy) policy {
	for _, field := range [...]policy{hintField, scopeField} {
		if m.hasFields && bits&field != 0 {
			old &^= field
		}
	}
	return old | bits
}
