package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/dagrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/mirrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// outcome compares what the two sides did in one run.
type outcome struct {
	*comparison
	compared bool // some defined bit, or some effect, was compared
}

func (o *outcome) compare() *difference {
	parts := [...]func() *difference{o.compareEvents, o.compareWrites, o.compareOutputs, o.comparePolicies}
	for _, part := range parts {
		if d := part(); d != nil {
			return d
		}
	}
	return nil
}

// matches compares a word's defined bits.
func (o *outcome) matches(want, undefined, got uint32) bool {
	o.compared = o.compared || undefined != 1<<32-1
	return (want^got)&^undefined == 0
}

func wordDifference(what string, lane int, want, undefined, got uint32) *difference {
	d := &difference{what: what, lane: lane}
	d.want, d.got = fmt.Sprintf("%#08x", want&^undefined), fmt.Sprintf("%#08x", got)
	if undefined != 0 {
		d.want += fmt.Sprintf(" (the bits %#08x may be anything)", undefined)
	}
	return d
}

// comparePolicies compares which lanes used each cache policy. In final code the memory model has added bits.
func (o *outcome) comparePolicies() *difference {
	used := &o.machine.Memory.Policies
	for policy, want := range o.program.Memory.Policies {
		got := used[policy]
		if o.final != nil {
			for stronger, lanes := range used {
				if stronger&policy == policy {
					got |= lanes
				}
			}
			got &= want
		}
		if lane := (got ^ want).First(); got != want {
			what := fmt.Sprint("the use of cache policy ", policy)
			d := &difference{what: what, lane: lane, want: "none", got: "an access"}
			if want.Has(lane) {
				d.want, d.got = d.got, d.want
			}
			return d
		}
	}
	return nil
}

func isExit(e wave.Event) bool { return e.Kind == wave.EndEvent || e.Kind == wave.ReturnEvent }

// needsCompany reports whether it matters which lanes have an event together. One with an operand that
// must be uniform is rightly done in a loop, for each value in turn.
func needsCompany(e wave.Event) bool {
	isCall := e.Kind == wave.CallEvent || e.Kind == wave.TailCallEvent
	hasDescriptor := strings.HasPrefix(e.Kind, "BUFFER_") || strings.HasPrefix(e.Kind, "IMAGE_")
	return !isExit(e) && !isCall && !hasDescriptor
}

// compareEvents compares each lane's events. Lanes that are in all the same events are taken together.
func (o *outcome) compareEvents() *difference {
	const usualEvents = 4
	want, got := o.program.Events, o.machine.Events
	wantOwn, gotOwn := make([]wave.Event, usualEvents), make([]wave.Event, usualEvents)
	for rest := o.cpu.AllLanes(); rest != 0; {
		lane, alike := rest.First(), rest
		eventsOfLane := func(own, all []wave.Event) []wave.Event {
			for _, e := range all {
				if e.Exec.Has(lane) {
					own, alike = append(own, e), alike&e.Exec
				} else {
					alike &^= e.Exec
				}
			}
			return own
		}
		wantOwn, gotOwn = eventsOfLane(wantOwn[:0], want), eventsOfLane(gotOwn[:0], got)
		if d := o.compareTraces(wantOwn, gotOwn, alike); d != nil {
			return d
		}
		rest &^= alike
	}
	return nil
}

func describeEvent(events []wave.Event, i int) string {
	if i >= len(events) {
		return "nothing"
	}
	return fmt.Sprintf("%s with EXEC %#x", events[i].Kind, events[i].Exec)
}

func (o *outcome) compareTraces(want, got []wave.Event, lanes wave.Mask) *difference {
	// A bare block does not say how it ends, so the machine function may end in any way.
	if len(got) == len(want)+1 && isExit(got[len(want)]) && (len(want) == 0 || !isExit(want[len(want)-1])) {
		got = got[:len(want)]
	}
	for i := range max(len(want), len(got)) {
		isSameKind := i < len(want) && i < len(got) && want[i].Kind == got[i].Kind
		if !isSameKind || needsCompany(want[i]) && want[i].Exec != got[i].Exec {
			d := &difference{what: fmt.Sprint("effect ", i+1), lane: lanes.First()}
			d.want, d.got = describeEvent(want, i), describeEvent(got, i)
			return d
		}
		o.compared = o.compared || !isExit(want[i])
		if d := o.compareOperands(&want[i], &got[i], lanes); d != nil {
			return d
		}
	}
	return nil
}

func (o *outcome) compareOperands(want, got *wave.Event, lanes wave.Mask) *difference {
	for i := range want.Values {
		value, at := &want.Values[i], 0
		for at < len(got.Values) && got.Values[at].Name != value.Name {
			at++
		}
		isDefined := func(lane uint8) bool { return ^value.Undefined[lane] != 0 }
		var d *difference
		if at < len(got.Values) {
			d = o.compareRows(value, &got.Values[at].Word, lanes)
		} else if slices.ContainsFunc(o.program.LaneList(lanes), isDefined) {
			d = &difference{what: value.Name, lane: lanes.First(), want: "an operand", got: "none"}
		}
		if d != nil {
			d.what += " of the " + want.Kind
			return d
		}
	}
	return nil
}

func (o *outcome) compareRows(want *wave.Observed, got *wave.Row, lanes wave.Mask) *difference {
	for lane := range lanes.Lanes() {
		if !o.matches(want.Word[lane], want.Undefined[lane], got[lane]) {
			return wordDifference(want.Name, lane, want.Word[lane], want.Undefined[lane], got[lane])
		}
	}
	return nil
}

// compareOutputs compares the registers that the function leaves for code outside it.
func (o *outcome) compareOutputs() *difference {
	if o.program.Trapped {
		return nil
	}
	// Nothing follows a kernel, so a back end need not restore its mode.
	if want, got := o.program.FloatMode(), o.machine.FloatMode(); want != got && (o.final == nil || !o.code.IsEntry) {
		return wordDifference("the floating-point mode", 0, uint32(want), 0, uint32(got))
	}
	o.compared = o.compared || o.program.Mode != o.f.Mode || o.program.Rounding != 0
	for _, want := range o.program.PhysicalOutputs() {
		got := o.machine.Physical(want.Register)
		if d := o.compareRows(&want.Observed, &got, o.program.Exec); d != nil {
			return d
		}
	}
	for _, out := range o.outputs {
		if out.got == nil {
			return &difference{what: out.name, want: "a value", got: "no such register"}
		}
		if d := o.compareValue(out.name, out.want, out.got, o.cpu.AllLanes()); d != nil {
			return d
		}
	}
	return nil
}

func (o *outcome) compareValue(name string, want *dagrun.Value, got *mirrun.Operand, lanes wave.Mask) *difference {
	for word := range want.Bits {
		unused := ^uint32(intbits.Low(min(want.Type.Bits()-32*word, 32)))
		for lane := range lanes.Lanes() {
			bits, undefined := want.Bits[word][lane], want.Undefined[word][lane]|unused
			if undefined == 1<<32-1 {
				continue
			}
			if actual := got.Word(lane, word, want.Type == dag.I1); !o.matches(bits, undefined, actual) {
				if len(want.Bits) > 1 {
					name = fmt.Sprintf("word %d of %s", word, name)
				}
				return wordDifference(name, lane, bits, undefined, actual)
			}
		}
	}
	return nil
}
