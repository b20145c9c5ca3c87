// Package mutant makes the slips that people make in DAG text: a lost line or mark, swapped operands,
// or a wrong type, constant, register or edge.
//
// Its test holds the promise that no input gives wrong code in silence. Each mutant of a valid
// function is refused with its place, or gives MIR that llc accepts and that does what the DAG means.
package mutant

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// Mutant is a text with one slip in it.
type Mutant struct {
	Text   string
	Change string // the kind of slip, and the line before and after it
}

// Of returns a mutant of the function in text, which differs from it. It leaves alone the lines up
// to the function's own, and those that are carried to MIR unread.
func Of(text string, random *rand.Rand) Mutant {
	m := mutator{Rand: random, lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n")}
	m.first = 1 + slices.IndexFunc(m.lines, func(line string) bool { return strings.HasPrefix(line, "function") })
	for {
		at, kind := m.first+m.IntN(len(m.lines)-m.first), pick(random, slips)
		line := m.lines[at]
		if strings.HasPrefix(strings.TrimSpace(line), "|") {
			continue
		}
		if changed := kind.apply(&m, line); changed != line {
			m.lines[at] = changed
			return Mutant{strings.Join(m.lines, "\n") + "\n", kind.name + ":\n-" + line + "\n+" + changed}
		}
	}
}

type mutator struct {
	*rand.Rand
	lines []string
	first int // the first that may change
}

// slip changes a line, or returns it as it is if it has nothing of the kind to change.
type slip struct {
	name  string
	apply func(m *mutator, line string) string
}

var (
	operand  = regexp.MustCompile(` t\d+(:\d)?\b(,|$)| [A-Za-z]+:\w+(<[^>]*>| [%$]\w+)?(,|$)`)
	nodeID   = regexp.MustCompile(`\bt\d+\b`)
	typeName = regexp.MustCompile(`\b(v\d+)?(i|f)(1|8|16|32|64)\b`)
	integer  = regexp.MustCompile(`<-?\d+>`)
	block    = regexp.MustCompile(`%bb\.\d+`)
	virtual  = regexp.MustCompile(`%\d+`)
	physical = regexp.MustCompile(`\$\w+`)
	opName   = regexp.MustCompile(`= [\w:.]+`)
)

var slips = []slip{
	{"drop a line", func(*mutator, string) string { return "" }},
	{"drop a mark", func(_ *mutator, line string) string { return strings.Replace(line, " # D:1", "", 1) }},
	{"add a mark", func(_ *mutator, line string) string { return strings.Replace(line, " # D:0", " # D:1", 1) }},
	{"swap operands", (*mutator).swapOperands},
	{"change a node's id", borrow(nodeID)},
	{"change an operation", borrow(opName)},
	{"change an edge", borrow(block)},
	{"change a virtual register", borrow(virtual)},
	{"change a physical register", choose(physical, "$vgpr0", "$vgpr1", "$vgpr2_vgpr3", "$vgpr1_vgpr2", "$sgpr4",
		"$sgpr4_sgpr5", "$sgpr5_sgpr6", "$sgpr105", "$agpr0", "$m0", "$exec", "$vcc", "$scc")},
	{"change a type", choose(typeName, "i1", "i8", "i16", "i32", "i64", "f16", "f32", "f64",
		"v2i16", "v2i32", "v4i32")},
	{"change a constant", choose(integer, "<0>", "<1>", "<-1>", "<2>", "<31>", "<32>", "<64>", "<65>", "<255>",
		"<4096>", "<-4097>", "<65536>", "<2147483647>", "<-2147483648>")},
	{"change a class", choose(regexp.MustCompile(`\b[sv](reg|gpr)_\d+`), "sreg_32", "sreg_64", "vgpr_32", "vreg_64",
		"vreg_1", "agpr_32")},
	{"change a space", choose(regexp.MustCompile(`addrspace \d`), "addrspace 0", "addrspace 1", "addrspace 3",
		"addrspace 4", "addrspace 5")},
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (m *mutator) replaceOne(line string, pattern *regexp.Regexp, choices []string) string {
	places := pattern.FindAllStringIndex(line, -1)
	if len(places) == 0 {
		return line
	}
	at := pick(m.Rand, places)
	return line[:at[0]] + pick(m.Rand, choices) + line[at[1]:]
}

// choose replaces one match of the pattern by one of the choices.
func choose(pattern *regexp.Regexp, choices ...string) func(*mutator, string) string {
	return func(m *mutator, line string) string { return m.replaceOne(line, pattern, choices) }
}

// borrow replaces one match of the pattern by one from another line.
func borrow(pattern *regexp.Regexp) func(*mutator, string) string {
	return func(m *mutator, line string) string {
		if choices := pattern.FindAllString(pick(m.Rand, m.lines[m.first:]), -1); len(choices) > 0 {
			return m.replaceOne(line, pattern, choices)
		}
		return line
	}
}

func (m *mutator) swapOperands(line string) string {
	places := operand.FindAllStringIndex(line, -1)
	if len(places) < 2 {
		return line
	}
	i := m.IntN(len(places) - 1)
	text := func(at []int) string { return strings.TrimSuffix(line[at[0]:at[1]], ",") }
	first, second := places[i], pick(m.Rand, places[i+1:])
	between, after := line[first[0]+len(text(first)):second[0]], line[second[0]+len(text(second)):]
	return line[:first[0]] + text(second) + between + text(first) + after
}
