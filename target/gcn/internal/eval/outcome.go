package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/dagrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/mirrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// outcome compares what the two sides did in one run.
type outcome struct {
	*comparison
	compared bool // some defined bit, or some effect, was compared
}

// matches compares a word's defined bits.
func (o *outcome) matches(want, undefined, got uint32) bool {
	o.compared = o.compared || undefined != 1<<32-1
	return (want^got)&^undefined == 0
}

func wordDifference(what string, lane int, want, undefined, got uint32) *Difference {
	d := &Difference{What: what, Lane: lane, Want: fmt.Sprintf("%#08x", want&^undefined), Got: fmt.Sprintf("%#08x", got)}
	if undefined != 0 {
		d.Want += fmt.Sprintf(" (the bits %#08x may be anything)", undefined)
	}
	return d
}

// compareWrites compares the values that each lane stored to each byte, in order. That is
// stricter than comparing memory at the end, which would miss a store that is overwritten.
func (o *outcome) compareWrites() *Difference {
	want, got := o.program.Memory.Writes, o.machine.Memory.Writes
	same := func(w, g wave.Write) bool {
		unused := ^uint32(ops.Ones(8 * int(w.Size)))
		return w.At == g.At && w.Lane == g.Lane && w.Size == g.Size && o.matches(w.Value, w.Undefined|unused, g.Value)
	}
	if slices.EqualFunc(want, got, same) {
		return nil
	}
	want, got = byteWrites(want), byteWrites(got)
	for i := range max(len(want), len(got)) {
		switch {
		case i == len(got) || i < len(want) && writeOrder(want[i], got[i]) < 0:
			return &Difference{What: "the store to " + want[i].At.String(), Lane: int(want[i].Lane), Want: "a store", Got: "none"}
		case i == len(want) || writeOrder(want[i], got[i]) > 0:
			return &Difference{What: "the store to " + got[i].At.String(), Lane: int(got[i].Lane), Want: "none", Got: "a store"}
		case !same(want[i], got[i]):
			return wordDifference("the byte stored to "+want[i].At.String(), int(want[i].Lane), want[i].Value, want[i].Undefined, got[i].Value)
		}
	}
	return nil
}

func writeOrder(a, b wave.Write) int {
	return cmp.Or(cmp.Compare(a.Lane, b.Lane), cmp.Compare(a.At.Space, b.At.Space), cmp.Compare(a.At.Address, b.At.Address))
}

func byteWrites(writes []wave.Write) (bytes []wave.Write) {
	for _, w := range writes {
		for i := range int(w.Size) {
			bytes = append(bytes, wave.Write{At: w.At.Plus(i), Lane: w.Lane, Size: 1, Value: w.Value >> (8 * i) & 255, Undefined: w.Undefined >> (8 * i) & 255})
		}
	}
	slices.SortStableFunc(bytes, writeOrder)
	return bytes
}

func (o *outcome) comparePolicies() *Difference {
	for policy, want := range o.program.Memory.Policies {
		if got := o.machine.Memory.Policies[policy]; got != want {
			lane := (got ^ want).First()
			answers := map[bool]string{true: "an access", false: "none"}
			return &Difference{What: fmt.Sprint("the use of cache policy ", policy), Lane: lane, Want: answers[want.Has(lane)], Got: answers[got.Has(lane)]}
		}
	}
	return nil
}

func isExit(e wave.Event) bool { return e.Kind == wave.EndEvent || e.Kind == wave.ReturnEvent }

func describeEvent(events []wave.Event, i int) string {
	if i >= len(events) {
		return "nothing"
	}
	return fmt.Sprintf("%s with EXEC %#x after storing %d bytes", events[i].Kind, events[i].Exec, events[i].Written)
}

// isSplitByLanes reports whether the machine makes a buffer effect once for each distinct
// descriptor, in a loop.
func isSplitByLanes(want wave.Event, got []wave.Event) bool {
	return strings.HasPrefix(want.Kind, "BUFFER_") && len(got) > 1 && got[0].Kind == want.Kind && got[1].Kind == want.Kind &&
		got[0].Exec&got[1].Exec == 0 && (got[0].Exec|got[1].Exec)&^want.Exec == 0
}

func (o *outcome) compareEvents() *Difference {
	want, got := o.program.Events, o.machine.Events
	// A bare block does not say how it ends, so the machine function may end in any way.
	if len(got) == len(want)+1 && isExit(got[len(want)]) && (len(want) == 0 || !isExit(want[len(want)-1])) {
		got = got[:len(want)]
	}
	for i := range max(len(want), len(got)) {
		if i < len(want) && isSplitByLanes(want[i], got[min(i, len(got)):]) {
			return &Difference{What: want[i].Kind, unsure: true}
		}
		if i >= len(want) || i >= len(got) || want[i].Kind != got[i].Kind || want[i].Exec != got[i].Exec || want[i].Written != got[i].Written {
			return &Difference{What: fmt.Sprint("effect ", i+1), Want: describeEvent(want, i), Got: describeEvent(got, i)}
		}
		o.compared = o.compared || !isExit(want[i])
		for _, value := range want[i].Values {
			at := slices.IndexFunc(got[i].Values, func(v wave.Observed) bool { return v.Name == value.Name })
			what := value.Name + " of the " + want[i].Kind
			if at < 0 {
				return &Difference{What: what, Want: "an operand", Got: "none"}
			}
			if d := o.compareRows(what, &value, &got[i].Values[at], want[i].Exec); d != nil {
				return d
			}
		}
	}
	return nil
}

func (o *outcome) compareRows(what string, want, got *wave.Observed, lanes wave.Mask) *Difference {
	for lane := range lanes.Lanes() {
		if !o.matches(want.Word[lane], want.Undefined[lane], got.Word[lane]) {
			return wordDifference(what, lane, want.Word[lane], want.Undefined[lane], got.Word[lane])
		}
	}
	return nil
}

// compareOutputs compares the registers that the function leaves for code outside it.
func (o *outcome) compareOutputs() *Difference {
	if want, got := o.program.Denormals(), o.machine.Denormals(); want != got {
		return wordDifference("the denormal mode", 0, uint32(want), 0, uint32(got))
	}
	o.compared = o.compared || o.program.Mode != o.f.Mode
	for _, want := range o.program.PhysicalOutputs() {
		got, _ := o.machine.Physical(want.Name)
		if d := o.compareRows("$"+want.Name, &want, &got, o.program.Exec); d != nil {
			return d
		}
	}
	for _, out := range o.outputs {
		if out.got == nil {
			return &Difference{What: out.name, Want: "a value", Got: "no such register"}
		}
		if d := o.compareValue(out.name, out.want, out.got, o.program.CPU.AllLanes()); d != nil {
			return d
		}
	}
	return nil
}

func (o *outcome) compareValue(name string, want *dagrun.Value, got *mirrun.Operand, lanes wave.Mask) *Difference {
	for word := range want.Bits {
		unused := ^uint32(ops.Ones(min(want.Type.Bits()-32*word, 32)))
		for lane := range lanes.Lanes() {
			w, undefined, g := want.Bits[word][lane], want.Undefined[word][lane]|unused, got.Word(lane, word, want.Type == dag.I1)
			if o.matches(w, undefined, g) {
				continue
			}
			if len(want.Bits) > 1 {
				name = fmt.Sprintf("word %d of %s", word, name)
			}
			return wordDifference(name, lane, w, undefined, g)
		}
	}
	return nil
}
