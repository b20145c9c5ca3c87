package codeobject

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/encode"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/funcinfo"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// Function is a compiled function. It shares no memory with the DAG that it came from.
type Function struct {
	funcinfo.Info
	Target *Target
	Usage  unit.Usage // without its Callees
	// Callees names the functions that it calls directly.
	Callees     []string
	Code        []byte
	Relocations []Relocation
	// Text is its instructions as assembly. Only [Object.AppendAssembly] needs it.
	Text []byte
}

// Relocation is a place in a function's code that holds a symbol's address in some form.
type Relocation struct {
	Offset uint32
	Type   encode.RelocationType
	Symbol string
	Addend int64
}

func (f *Function) errorf(format string, args ...any) error {
	return &dag.Error{File: f.File, Line: f.Line, Msg: "in @" + f.Name + ": " + fmt.Sprintf(format, args...)}
}

// Encode gives f the code of a unit that has been through the back end, in f's own memory, and its text
// if that is wanted. It returns the encoder's relocations.
func (f *Function) Encode(e *encode.Encoder, u *unit.Unit, withText bool) ([]encode.Relocation, error) {
	f.Code, f.Text, f.Relocations, f.Callees = f.Code[:0], f.Text[:0], f.Relocations[:0], f.Callees[:0]
	if f.Kernel != nil && f.Kernel.PreloadedSGPRs > 0 {
		if _, err := f.add(e, preloadEntry(u, f.Kernel), withText, ".load"); err != nil {
			return nil, err
		}
	}
	relocations, err := f.add(e, u, withText, ".bb")
	for _, symbol := range u.Usage.Callees {
		f.Callees = append(f.Callees, irmodule.PlainName(u.Symbols[symbol].Name))
	}
	f.Usage, f.Usage.Callees = u.Usage, nil
	return relocations, err
}

func (f *Function) add(e *encode.Encoder, u *unit.Unit, withText bool, label string) ([]encode.Relocation, error) {
	code, relocations, err := e.Encode(u)
	if err != nil {
		return nil, err
	}
	for _, r := range relocations {
		name := irmodule.PlainName(u.Symbols[u.Operands[r.Operand].Value].Name)
		offset := uint32(len(f.Code)) + r.Offset
		f.Relocations = append(f.Relocations, Relocation{offset, r.Type, name, r.Addend})
	}
	if f.Code = append(f.Code, code...); withText {
		f.Text = e.AppendText(f.Text, u, ".L"+f.Name+label)
	}
	return relocations, nil
}
