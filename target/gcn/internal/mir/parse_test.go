package mir

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

const sample = `--- |
  define void @k() { ret void }
...
---
name: k
liveins:
  - { reg: '$vgpr0', virtual-reg: '%0' }
fixedStack:
  - { id: 0, offset: 4, size: 4, alignment: 4 }
stack:
  - { id: 0, name: 'a, b', size: 64,
      alignment: 16 }
machineFunctionInfo:
  isEntryFunction: true
  argumentInfo:
    workItemIDY: { reg: '$vgpr0', mask: 1047552 }
  mode:
    ieee: false
body: |
  bb.3 (%ir-block.0):
    liveins: $vgpr0
    %0:vreg_64 = COPY $vgpr0_vgpr1
    %1:av_32, dead $vcc = nuw OP killed %0.sub1(s32), -4, %stack.0.a, %fixed-stack.0 :: (load (s32)) ; t4 rule a.td:2

  bb.1:
    successors:
    %2:vgpr_32 = V_ADD_F32_e64 1, %1, 0, target-flags(amdgpu-abs32-lo) @g + 8, 1, 0, implicit $mode, implicit $exec
...
`

const sampleBody = `bb.3:
  successors: %bb.1
  liveins: $vgpr0
  %0:vreg_64 = COPY $vgpr0_vgpr1
  %1:vgpr_32, $vcc = OP %0.sub1, -4, %stack.0, %fixed-stack.0
bb.1:
  %2:vgpr_32 = V_ADD_F32_e64 1, %1, 0, target-flags(amdgpu-abs32-lo) @g + 8, 1, 0, implicit $mode, implicit $exec
`

func newReader(t testing.TB) *Reader {
	t.Helper()
	c, err := chip.New(dag.Target{CPU: "gfx900"})
	if err != nil {
		t.Fatal(err)
	}
	return NewReader(rules.Builtin().Compiled.Table, c)
}

func parseOne(t *testing.T, text string) *Function {
	t.Helper()
	functions, err := newReader(t).Parse("k.mir", []byte(text))
	if err != nil || len(functions) != 1 {
		t.Fatalf("got %d functions and the error %v", len(functions), err)
	}
	return functions[0]
}

func TestParse(t *testing.T) {
	info := Info{IsEntry: true, Mode: dag.NoIEEE, Arguments: map[string]Argument{"workItemIDY": {"vgpr0", 1047552}}}
	stack := []dag.StackObject{{Index: -1, Size: 4, Align: 4, Offset: 4}, {Size: 64, Align: 16}}
	fromWindows, fromWebPage := strings.ReplaceAll(sample, "\n", "\r\n"), strings.ReplaceAll(sample, " ", "\u00a0")
	for _, text := range []string{sample, "\ufeff" + fromWindows, fromWebPage} {
		f := parseOne(t, text)
		got := []any{f.Name, f.Info, f.Stack, f.String(), f.Foreign, f.Locate(1), f.Comments[1]}
		want := []any{"k", info, stack, sampleBody, []string{"OP"}, "k.mir:23: OP", "t4 rule a.td:2"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestFinalCodeHasPlainOffsets(t *testing.T) {
	f := parseOne(t, `name: f
body: |
  $sgpr0_sgpr1 = S_GETPC_B64
  S_NOP 0
  $sgpr0 = S_ADD_U32 $sgpr0, target-flags(amdgpu-rel32-lo) @g + 108
  $sgpr1 = S_ADDC_U32 $sgpr1, target-flags(amdgpu-rel32-hi) @g + 116
`)
	if f.Stage != machine.Allocated || f.Symbols[0].Offset != 100 || f.Symbols[1].Offset != 100 {
		t.Errorf("got the stage %d and the symbols %v, want final code with offsets of 100", f.Stage, f.Symbols)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "1:1: error: no machine function",
		"bb.0:\n  %1 = OP %x": `2:3: error: operand "%x": expected a number`,
		"bb.0:\rOP":           "1:1: error: the lines end in CR alone",
		"%1 =":                "1:1: error: expected an opcode",
		"4 = OP":              `1:1: error: the result "4" is not a register`,
		"OP $vgpr256":         `1:1: error: operand "$vgpr256": there is no register $vgpr256`,
		"S_BRANCH %bb.2":      `1:1: error: operand "%bb.2": the function has no bb.2`,
		"bb.1:\nbb.1:":        "2:1: error: bb.1 is defined twice",

		"name: k\nstack:\n  - { id: x }":            "3:3: error: the function's fields are not valid",
		"OP 0" + strings.Repeat(", 0", MaxOperands): "1:1: error: more than 4096 operands",
	} {
		_, err := newReader(t).Parse("k.mir", []byte(text))
		if err == nil || !strings.HasPrefix(err.Error(), "k.mir:"+want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("%1:sreg_32 = S_MOV_B32 7"))
	reader := newReader(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		functions, err := reader.Parse("k.mir", text)
		var positioned *dag.Error
		if err == nil && len(functions) == 0 || err != nil && (!errors.As(err, &positioned) || positioned.Line < 1) {
			t.Errorf("got %d functions and the error %v", len(functions), err)
		}
	})
}

// A quoted name leads to the reading of a header in pieces, which are remembered.
func TestAReaderKeepsNothingOfEarlierTexts(t *testing.T) {
	quoted := strings.Replace(sample, "name: k\n", "name: \"k\"\n", 1)
	texts := []string{
		quoted,
		strings.NewReplacer("%0", "%70000", "size: 64", "size: 32").Replace(quoted),
		strings.NewReplacer("ieee: false", "ieee: true", `"k"`, `"l"`).Replace(quoted),
		"%1:vgpr_32 = V_ADD3_U32_e64 %0:vgpr_32, 010, 7, implicit $exec",
		quoted,
	}
	reader := newReader(t)
	for _, text := range texts {
		functions, err := reader.Parse("k.mir", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		describe := func(f *Function) []any {
			return []any{f.Name, f.Info, f.Stack, f.LiveIns, f.Lines, string(f.AppendBody(nil, machine.Style{}))}
		}
		unquoted := strings.NewReplacer(`"k"`, "k", `"l"`, "l").Replace(text)
		want := describe(parseOne(t, unquoted))
		if diff := cmp.Diff(want, describe(functions[0]), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("(-a new reader +the used one):\n%s", diff)
		}
	}
}
