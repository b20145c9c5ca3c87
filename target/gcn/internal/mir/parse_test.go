package mir

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/dag"
)

const sample = `--- |
  define void @k() { ret void }
...
---
name: k
liveins:
  - { reg: '$vgpr0', virtual-reg: '%0' }
stack:
  - { id: 0, name: 'a, b', size: 64,
      alignment: 16 }
machineFunctionInfo:
  isEntryFunction: true
  argumentInfo:
    workItemIDY: { reg: '$vgpr0', mask: 1047552 }
body: |
  bb.3 (%ir-block.0):
    liveins: $vgpr0
    %1:vgpr_32, dead $vcc = nuw OP killed %0.sub1(s32), -4, %stack.0.a, target-flags(lo) @g + 8, implicit $exec :: (load (s32)) ; t4 rule a.td:2
...
`

func TestParse(t *testing.T) {
	want := []*Function{{
		Name: "k", File: "k.mir", Line: 5,
		Classes:   map[VirtualReg]string{1: "vgpr_32"},
		LiveIns:   []LiveIn{{"vgpr0", 0}},
		Stack:     []StackObject{{Size: 64, Align: 16}},
		Results:   map[Result]VirtualReg{},
		Info:      map[string]string{"isEntryFunction": "true", "argumentInfo": ""},
		Arguments: map[string]Argument{"workItemIDY": {"vgpr0", 1047552}},
		Blocks: []Block{{Number: 3, Instrs: []Instr{{
			Opcode: "OP", Comment: "t4 rule a.td:2", Line: 18,
			Defs: []Operand{{Kind: Virtual, IsDef: true, Number: 1}, {Kind: Physical, IsDef: true, Name: "vcc"}},
			Uses: []Operand{
				{Kind: Virtual, Sub: "sub1"}, {Number: -4}, {Kind: StackRef},
				{Kind: Global, Name: "g", Number: 8, TargetFlags: "lo"},
			},
			Implicit: []Operand{{Kind: Physical, Name: "exec"}},
		}}}},
	}}
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		got, err := Parse("k.mir", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "k.mir:1:1: error: no machine function",
		"bb.0:\n  %1 = OP %x":           `k.mir:2:3: error: operand "%x": expected a number`,
		"%1 =":                          "k.mir:1:1: error: expected an opcode",
		"4 = OP":                        `k.mir:1:1: error: the result "4" is not a register`,
		"name: k\nstack:\n  - { id: 0,": "k.mir:3:3: error: this { is never closed",

		"OP 0" + strings.Repeat(", 0", MaxOperands): "k.mir:1:1: error: more than 4096 operands",
	} {
		if _, err := Parse("k.mir", []byte(text)); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("%1:sreg_32 = S_MOV_B32 7"))
	f.Fuzz(func(t *testing.T, text []byte) {
		functions, err := Parse("k.mir", text)
		var positioned *dag.Error
		if err == nil && len(functions) == 0 || err != nil && (!errors.As(err, &positioned) || positioned.Line < 1) {
			t.Errorf("got %d functions and the error %v", len(functions), err)
		}
	})
}
