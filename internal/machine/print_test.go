package machine_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	toy "github.com/gcn-isel/gcn-isel/internal/toytarget"
)

// plainLine writes an instruction that has one result, with none of the printer's short cuts.
func plainLine(f *machine.Function, in *machine.Instr) string {
	var texts []string
	for _, o := range f.Unpack(nil, in) {
		text := string(f.AppendOperand(nil, o.Operand))
		switch {
		case o.Dead:
			text = "implicit-def dead " + text
		case o.Role == machine.Implicit|machine.Result:
			text = "implicit-def " + text
		case o.Role == machine.Implicit:
			text = "implicit " + text
		case o.IsResult():
			text += ":vector"
		}
		texts = append(texts, text)
	}
	name := f.NameOf(in.Op)
	for flag := machine.Flags(1) << 15; flag != 0; flag >>= 1 {
		if in.Flags&machine.ArithmeticFlags&flag != 0 {
			name = machine.FlagName(dag.Flags(flag)) + " " + name
		}
	}
	return fmt.Sprintf("%s = %s %s", texts[0], name, strings.Join(texts[1:], ", "))
}

func TestLinesAreAsIfWrittenPlainly(t *testing.T) {
	set := toy.Set(t)
	numbers := rapid.OneOf(rapid.Int32(), rapid.SampledFrom([]int32{0, 999, 1000, 999_999, 1_000_000, math.MinInt32}))
	rapid.Check(t, func(t *rapid.T) {
		b := newBuilder(set, machine.Sequential)
		b.NextNumber = uint32(numbers.Draw(t, "first register")) % math.MaxInt32
		b.block()
		operands := rapid.Custom(func(t *rapid.T) machine.Operand {
			return rapid.SampledFrom([]machine.Operand{
				b.reg("vector"), b.reg("vector").Word(0), vector(3), machine.BlockID(0).Operand(),
				machine.Imm(numbers.Draw(t, "number")), b.Immediate(rapid.Int64().Draw(t, "wide")),
			}).Draw(t, "operand")
		})
		indent := strings.Repeat(" ", rapid.SampledFrom([]int{0, 2, 60}).Draw(t, "indent"))
		want := indent + "bb.0:\n"
		for range rapid.IntRange(1, 20).Draw(t, "instructions") {
			opcode := rapid.SampledFrom([]string{"VADD", "SADD", "VFADD", "FOREIGN", "OTHER"}).Draw(t, "opcode")
			count := rapid.SampledFrom([]int{4, 4, 4, 4, 5, 120}).Draw(t, "count")
			inputs := rapid.SliceOfN(operands, count, count).Draw(t, "inputs")
			if rapid.Bool().Draw(t, "has an implicit one") {
				inputs = append(inputs, vector(1).As(machine.Implicit))
			}
			in := b.add(opcode, append([]machine.Operand{result(b.reg("vector"))}, inputs...)...)
			in.Flags = machine.Flags(rapid.Uint16().Draw(t, "flags"))
			in.Modifiers = machine.Modifiers(rapid.Uint32().Draw(t, "modifiers"))
			want += indent + "  " + plainLine(b.Function, in) + "\n"
		}
		if got := string(b.AppendBody(nil, machine.Style{Indent: indent})); got != want {
			t.Fatalf("got:\n%swant:\n%s", got, want)
		}
	})
}
