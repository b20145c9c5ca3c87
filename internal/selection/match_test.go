package selection_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/selection"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/toytarget"
	"github.com/gcn-isel/gcn-isel/isel"
)

func TestRewritesAreSelectedInTurn(t *testing.T) {
	s := newToy(t, "def : Pat<(i32 (mul $a, 3)), (add (add $a, $a), $a)>;", toytarget.Target())
	expect(t, s.code(t, inputs+"t5: i32 = mul t3, Constant:i32<3>\nt6: i32 = mul t1, Constant:i32<3>"), `
		%5:scalar = SADD %3, %3
		%6:scalar = SADD %5, %3
		%7:vector = VADD %1, %1
		%8:vector = VADD %7, %1`)
}

func TestRefusals(t *testing.T) {
	const doubling = `foreach n = 2...30 in def : Pat<(i32 (mul $a, (i32 n))),
		(add (mul $a, (i32 !sub(n, 1))), (mul (add $a, $a), (i32 !sub(n, 1))))>;`
	for name, test := range map[string]struct{ rules, node, want string }{
		"no rule":        {"", "sub t1, t2", "no rule mentions sub"},
		"feature":        {"", "ctpop t1", "needs wide offsets, which toy does not have"},
		"not uniform":    {"", "bswap t1", "divergent"},
		"range":          {"", "shl t1, Constant:i32<16>", "the field holds 0 to 15; 16 needs wide offsets"},
		"modifier range": {"def : Pat<(i32 (ctlz $a)), (VFADD 0, $a, $a, 4)>;", "ctlz t1", "the field holds 0 to 3"},
		"not a constant": {"def : Pat<(i32 (srl $a, i32:$b)), (VSHIFT $a, $b)>;", "srl t1, t2", "must be a constant"},
		"past the end":   {"def : Pat<(i32 (ctlz $a)), (Slice $a, 1)>;", "ctlz t1", "names bits 32 to 63"},
		"endless":        {"def : Pat<(i32 (sub $a, $b)), (sub $b, $a)>;", "sub t1, t2", "32 rewrites within"},
		"doubling":       {doubling, "mul t1, Constant:i32<30>", "10000 new nodes"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newToy(t, test.rules, toytarget.Target())
			code := new(isel.Function)
			err := s.Select(s.parse(t, inputs+"t5: i32 = "+test.node), code)
			refusal, ok := errors.AsType[*isel.Error](err)
			if !ok || refusal.Place.Line != 6 || !strings.Contains(refusal.Cause, test.want) {
				t.Fatalf("got %v, want an error on line 6 with %q", err, test.want)
			}
			if text := code.String(); text != "" {
				t.Errorf("a failed selection left code:\n%s", text)
			}
			expect(t, s.code(t, inputs+"t5: i32 = add t1, t2"), "%5:vector = VADD %1, %2")
		})
	}
}

func TestFeatureWidensAField(t *testing.T) {
	s := newToy(t, "", toytarget.Target("wide"))
	expect(t, s.code(t, inputs+"t5: i32 = shl t1, Constant:i32<16>"), "%5:vector = VSHIFT %1, 16")
}

func TestUnboundHook(t *testing.T) {
	rules, target := toytarget.Rules(t, ""), toytarget.Target()
	target.Hooks = nil
	_, err := selection.New(rules.Table, rules.Ops, target)
	if unbound, ok := errors.AsType[*isel.UnboundError](err); !ok || unbound.Name != "Negated" {
		t.Errorf("got %v", err)
	}
}

// randomBlock returns a block of integer and float operations on random earlier values.
func randomBlock(seed uint64, nodes int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	text, id := []byte(inputs), 4
	values := []string{"t1", "t2", "t3", "t4", "Constant:i32<1>", "Constant:i32<77>", "undef:i32"}
	pick := func() string { return values[random.IntN(len(values))] }
	add := func(format string, operands ...any) string {
		id++
		text = fmt.Appendf(text, "t%d: %s\n", id, fmt.Sprintf(format, operands...))
		return fmt.Sprint("t", id)
	}
	for id < nodes {
		switch kind := random.IntN(4); kind {
		case 0, 1:
			values = append(values, add("i32 = %s %s, %s", []string{"add", "mul"}[kind], pick(), pick()))
		case 2:
			pair := add("v2i32 = BUILD_VECTOR %s, %s", pick(), pick())
			values = append(values, add("i32 = extract_vector_elt %s, Constant:i32<%d>", pair, random.IntN(2)))
		default:
			a, b := add("f32 = bitcast %s", pick()), add("f32 = bitcast %s", pick())
			if random.IntN(2) == 0 {
				b = add("f32 = fneg %s", b)
			}
			values = append(values, add("i32 = bitcast %s", add("f32 = fadd %s, %s", b, a)))
		}
	}
	return string(text)
}

// A trace runs every step of every rule, so it shows whether the short cuts change anything.
func TestShortCutsChangeNothing(t *testing.T) {
	s := newToy(t, "", toytarget.Target())
	for seed := range uint64(200) {
		code := s.code(t, randomBlock(seed, 60))
		trace, err := s.Trace(code.Source(), nil)
		if err != nil {
			t.Fatal(err)
		}
		if trace.Code.String() != code.String() {
			t.Fatalf("seed %d: selected\n%s\ntraced\n%s", seed, code, trace.Code)
		}
	}
}

func TestManyShapes(t *testing.T) {
	const modes = 64 // each gives every node a new shape, so the memos must grow
	s := newToy(t, "", toytarget.Target())
	code := s.code(t, randomBlock(1, 400))
	f, want := code.Source(), code.String()
	for f.Mode = range dag.Mode(modes) {
		if err := s.Select(f, code); err != nil || code.String() != want {
			t.Fatalf("mode %d: %v\n%s", f.Mode, err, code)
		}
	}
}

func TestConcurrentSelections(t *testing.T) {
	s := newToy(t, "", toytarget.Target())
	first := s.code(t, randomBlock(1, 400))
	want := first.String()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			s, code := s, new(isel.Function)
			s.worker = s.NewWorker(selection.Watch{})
			for range 20 {
				if err := s.Select(first.Source(), code); err != nil || code.String() != want {
					t.Errorf("%v\n%s", err, code)
				}
			}
		})
	}
	group.Wait()
}

func TestSurveyListsWhatMayLackARule(t *testing.T) {
	s := newToy(t, "", toytarget.Target())
	isListed := func(op dag.Op, isSure bool) bool { return !isSure || op == dag.Mul }
	watch := selection.Watch{Op: isListed, Types: table.TypesOf(dag.F32)}
	worker := s.NewWorker(watch)
	for node, want := range map[string]bool{
		"i32 = add t1, t2":             false,
		"i1 = setcc t1, t2, setult:ch": false,
		"i32 = bswap t3":               false,
		"i32 = bswap t1":               true, // its rule is for a uniform value
		"i1 = setcc t1, t2, setugt:ch": true,
		"i32 = sub t1, t2":             true,
		"i32 = ctpop t1":               true, // the processor lacks the instruction
		"i32 = mul t1, t2":             true, // these two are watched
		"f32 = bitcast t1":             true,
	} {
		var survey selection.Survey
		worker.Survey(s.parse(t, inputs+"t5: "+node), &survey)
		if got := len(survey.Doubtful) > 0; got != want {
			t.Errorf("%s: got %t", node, got)
		}
	}
}

func TestAProbeLeavesASurveyAsItWas(t *testing.T) {
	s := newToy(t, "", toytarget.Target())
	want := s.code(t, randomBlock(1, 100))
	var survey selection.Survey
	s.worker.Survey(want.Source(), &survey)
	if s.worker.CanSelect(s.parse(t, inputs+"t5: i32 = sub t1, t2")) {
		t.Error("a node with no rule can be selected")
	}
	if !s.worker.CanSelect(s.parse(t, randomBlock(2, 100))) {
		t.Error("a legal function cannot be selected")
	}
	got := new(isel.Function)
	if err := s.worker.Select(&survey, got); err != nil || got.String() != want.String() {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestOnlyWhatAPhiReachesIsMatchedAgain(t *testing.T) {
	calls := map[int64]int{}
	target := toytarget.Target()
	count := func(m *isel.Match, v dag.Value) bool {
		n, _ := m.Func().Constant(m.Func().Operand(m.Func().Def(v), 1))
		calls[n]++
		return false
	}
	target.Hooks = append(target.Hooks, isel.Hooks{Predicates: map[string]isel.Predicate{"counted": count}})
	s := newToy(t, `
		def counted : PatFrag<(ops node:$a, node:$b), (add $a, $b), [{}]> { let PredicateCode = [{ go }]; }
		def : Pat<(i32 (counted i32:$a, i32:$b)), (VMUL $a, $b)> { let AddedComplexity = 100; }`, target)
	s.code(t, strings.Replace(loop("mul t1, t1"), "t5: i1 = setcc t4,", `t7: i32 = add t1, Constant:i32<1>
		t8: i32 = add t4, Constant:i32<2>
		t5: i1 = setcc t8,`, 1))
	if calls[1] != 2 || calls[2] != 1 {
		t.Errorf("a node that reads the phi was matched %d times, and one that does not %d", calls[1], calls[2])
	}
}

func TestTraceShowsFolding(t *testing.T) {
	s := newToy(t, "", toytarget.Target())
	f := s.parse(t, inputs+"t5: f32 = bitcast t1\nt6: f32 = fneg t5\nt7: f32 = fadd t6, t5")
	trace, err := s.Trace(f, nil)
	if err != nil {
		t.Fatal(err)
	}
	traceOf := func(op dag.Op) isel.NodeTrace {
		return trace.Nodes[slices.IndexFunc(f.Nodes(), func(n dag.Node) bool { return n.Op == op })]
	}
	negation, sum := traceOf(dag.FNeg), traceOf(dag.FAdd)
	if len(negation.Choices) != 0 || len(negation.FoldedInto) != 1 || sum.Choices[0].Rule.Name != "VFADD" {
		t.Errorf("fneg: %+v\nfadd: %+v", negation, sum)
	}
	text := string(trace.Code.AppendBody(nil, isel.Style{Origins: true}))
	if !strings.Contains(text, "; t7 VFADD toy.td:") {
		t.Error(text)
	}
}
