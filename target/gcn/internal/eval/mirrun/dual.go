package mirrun

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
)

// issuedWith joins two instructions that read their sources together, before either writes.
func (in *instruction) issuedWith(run func(), other *instruction) func() {
	runOther := other.decode()
	in.refuse(other.failure)
	if run == nil || runOther == nil || in.first == nil || len(in.first.rows) != 1 {
		return in.unknown()
	}
	result := in.first.rows[0]
	return func() {
		before := *result
		run()
		after := *result
		*result = before
		runOther()
		*result = after
	}
}

// dual decodes an opcode such as V_DUAL_MOV_B32_e32_X_ADD_F32_e32_gfx11.
func (in *instruction) dual() func() {
	nameX, nameY, isPair := strings.Cut(strings.TrimPrefix(in.name, "V_DUAL_"), "_X_")
	sources := 2
	switch stem, _, _ := strings.Cut(nameX, "_"); stem {
	case "MOV":
		sources = 1
	case "FMAC", "FMAAK", "FMAMK", "DOT2C":
		sources = 3
	}
	if !isPair || len(in.defs) != 2 || len(in.uses) < sources {
		return in.unknown()
	}
	half := func(name string, defs, uses []machine.Operand) *instruction {
		h := *in
		h.form, h.defs, h.uses = formOf("V_"+name+"_e32"), defs, uses
		return &h
	}
	x, y := half(nameX, in.defs[:1], in.uses[:sources]), half(nameY, in.defs[1:], in.uses[sources:])
	run := x.issuedWith(x.decode(), y)
	in.refuse(x.failure)
	return run
}
