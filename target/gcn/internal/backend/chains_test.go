package backend_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// capturedHead makes the function that follows count as LLVM's own, whose chains are exact.
const capturedHead = `module
| define void @f() { ret void }
function @f
  | machineFunctionInfo:
  |   isEntryFunction: false
`

// accessesHead has two pointers to LDS, t4 and t6, that are equal though no pass can tell, and a value in t2.
const accessesHead = `  t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 $vgpr0
  t2: i32,ch = CopyFromReg # D:1 t0, Register:i32 $vgpr1
  t3: i32,ch = CopyFromReg t0, Register:i32 $sgpr16
  t4: i32 = and t3, Constant:i32<1024>
  t5: i32 = xor t4, t3
  t6: i32 = xor t5, t3
`

// accessWriter writes loads and stores of a few words. Each is chained only after those that it must follow.
type accessWriter struct {
	strings.Builder
	*rand.Rand
	last   int
	values []string
	// These have, by word, the chain of its last store, and those of that store and the loads since.
	stored map[int]string
	used   map[int][]string
}

func (w *accessWriter) node(format string, args ...any) string {
	w.last++
	fmt.Fprintf(w, "  t%d: %s\n", w.last, fmt.Sprintf(format, args...))
	return fmt.Sprint("t", w.last)
}

func (w *accessWriter) after(chains ...string) string {
	return w.node("ch = TokenFactor %s", strings.Join(append([]string{"t0"}, chains...), ", "))
}

func (w *accessWriter) access(word int) {
	const memory = "(s32), addrspace 3"
	address := w.node("i32 = add nuw t%d, Constant:i32<%d>", 4+2*w.IntN(2), 4*word)
	if w.IntN(2) == 0 {
		chain, value := w.after(w.used[word]...), w.values[w.IntN(len(w.values))]
		store := w.node("ch = store<(store %s)> # D:1 %s, %s, %s, undef:i32", memory, chain, value, address)
		w.stored[word], w.used[word] = store, []string{store}
		return
	}
	chain := cmp.Or(w.stored[word], "t0")
	load := w.node("i32,ch = load<(load %s)> # D:1 %s, %s, undef:i32", memory, chain, address)
	w.used[word] = append(w.used[word], load+":1")
	w.values = append(w.values, w.node("i32 = mul # D:1 %s, Constant:i32<%d>", load, 2*w.last+1))
}

// randomAccesses returns the nodes of a function whose result depends on every load.
func randomAccesses(seed uint64) string {
	const words, accesses = 6, 14
	w := &accessWriter{
		Rand: rand.New(rand.NewPCG(seed, 0)), last: 6, values: []string{"t3"},
		stored: map[int]string{}, used: map[int][]string{},
	}
	for range accesses {
		w.access(w.IntN(words))
	}
	sum, ends := "t2", []string(nil)
	for _, value := range w.values {
		sum = w.node("i32 = add # D:1 %s, %s", sum, value)
	}
	for word := range words {
		ends = append(ends, w.used[word]...)
	}
	result := w.node("ch,glue = CopyToReg # D:1 %s, Register:i32 $vgpr0, %s", w.after(ends...), sum)
	w.node("ch = AMDGPUISD::RET_GLUE # D:1 %[1]s, Register:i32 $vgpr0, %[1]s:1", result)
	return accessesHead + w.String()
}

func TestAccessesKeepTheOrderOfTheirChains(t *testing.T) {
	const seeds = 300
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	check(t, err)
	parse := func(text string) []*dag.Function {
		functions, err := dag.Parse("accesses.dag", []byte(text), selector.Ops())
		check(t, err)
		return functions
	}
	capturedPairs, writtenPairs := 0, 0
	for seed := range uint64(seeds) {
		nodes := randomAccesses(seed)
		captured := parse(capturedHead + nodes)
		if verifyCompiled(t, selector, captured); t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, nodes)
		}
		capturedPairs += strings.Count(assemble(t, selector, captured...), "_2addr_")
		writtenPairs += strings.Count(assemble(t, selector, parse("function @f\n"+nodes)...), "_2addr_")
	}
	if capturedPairs <= writtenPairs {
		t.Errorf("%d pairs are merged in captured DAGs and %d in written ones; want more", capturedPairs, writtenPairs)
	}
}
