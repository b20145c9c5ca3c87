package gcntest_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

var (
	firstSeed = flag.Uint64("mutation.seed", 0, "the first seed of TestMutatedRules")
	seeds     = flag.Uint64("mutation.rounds", 4, "how many seeds TestMutatedRules tries on each table")

	plainRule = regexp.MustCompile(`(?s)def : GCNPat<\(.*?\)>(?:;| \{)`)
	// Classes, fields and bang operators are left alone, so that every mutant parses.
	word = regexp.MustCompile(`\w+<[^<>()]*>|\w+\.\w+|\$?-?\w+`)
)

// strangers are words that the tables lack, and that a careless rule might use.
var strangers = strings.Fields(`
		Lo32 Hi32 AsWord Element PackConstants SignAt31 ShuffledWord0 Slice Concat Insert Sequence Results
		SecondResult NoInstruction SetRegister ByName COPY IMPLICIT_DEF M0 VCC SCC EXEC MODE S_BRANCH
		S_CBRANCH_SCC1 S_ENDPGM SI_IF SI_CALL_ISEL S_CMP_EQ_U32 S_ADD_U32 V_READFIRSTLANE_B32 V_ADD_CO_U32_e64
		V_MOV_B64_PSEUDO FlatOffset MUBUFAddr64 HalfOf WMMAVISrc masked_to_field extends_field variable_ops
		null_frag srcvalue undef bb frameindex word words lo16 hi16 sub7 AGPR_32 VReg_1 VGPR_16 SReg_1 SCC_CLASS
		i1 i128 f64 v32i32 untyped OtherVT SETEQ ? 4096 -99999999999`)

// TestMutatedRules damages the rules of the dialect tables. Each mutant must be refused when it is
// compiled or when it is used, or else give code that llc's verifier accepts. A few seeds in a
// hundred fail for what docs/rules.md leaves to a rule's author: the range of an immediate field,
// and reading a physical register that nothing has set.
func TestMutatedRules(t *testing.T) {
	for _, name := range []string{"dialect-arithmetic", "dialect-memory"} {
		text, err := os.ReadFile("../../../testdata/tables/" + name + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		sections := txtar.Parse(text).Files
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				set := compileMutants(t, string(sections[0].Data), rand.New(rand.NewPCG(seed, 0)))
				selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx900", Rules: set})
				if err != nil {
					t.Fatal(err)
				}
				checkWithLLC(t, selector, selectCases(t, selector, sections))
			})
		}
	}
}

// compileMutants mutates some of the rules, and puts back those that the compiler refuses.
func compileMutants(t *testing.T, original string, random *rand.Rand) *rules.Set {
	const mostErrors = 20 // that one compilation reports
	places := plainRule.FindAllStringIndex(original, -1)
	var vocabulary []string
	for _, at := range places {
		vocabulary = append(vocabulary, word.FindAllString(original[at[0]+len("def : GCNPat"):at[1]], -1)...)
	}
	mutants := map[int]string{}
	for _, i := range random.Perm(len(places))[:min(len(places), mostErrors)] {
		rule := original[places[i][0]:places[i][1]]
		mutants[i] = mutate(rule, slices.Concat(vocabulary, strangers, strangers), random)
	}
	for {
		text, lines := original, map[int]int{}
		for i, at := range slices.Backward(places) {
			if mutant, ok := mutants[i]; ok {
				text = text[:at[0]] + mutant + text[at[1]:]
				for line := range strings.Count(mutant, "\n") + 1 {
					lines[strings.Count(original[:at[0]], "\n")+1+line] = i
				}
			}
		}
		set, err := rules.Source{Text: text}.Extend()
		if err == nil {
			for _, mutant := range mutants {
				t.Log(mutant)
			}
			return set
		}
		faults, before := []error{err}, len(mutants)
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			faults = joined.Unwrap()
		}
		for _, fault := range faults {
			placed, ok := errors.AsType[*tablegen.Error](fault)
			if !ok {
				t.Fatalf("an error has no place: %v", fault)
			}
			if i, ok := lines[placed.Pos.Line]; ok {
				delete(mutants, i)
			}
		}
		if len(mutants) == before {
			t.Fatalf("an error is not at a mutated rule: %v", err)
		}
	}
}

// mutate replaces one word of a rule with another of the same sort.
func mutate(rule string, vocabulary []string, random *rand.Rand) string {
	words := word.FindAllStringIndex(rule, -1)[2:]
	at := words[random.IntN(len(words))]
	for {
		other := vocabulary[random.IntN(len(vocabulary))]
		fits := rule[at[0]-1] != '(' || !strings.ContainsAny(other[:1], "-0123456789?") // an operator is a name
		if (other[0] == '$') == (rule[at[0]] == '$') && fits && !strings.Contains(other, ".") {
			return rule[:at[0]] + other + rule[at[1]:]
		}
	}
}

func selectCases(t *testing.T, selector *gcn.Selector, sections []txtar.File) (selected []*isel.Function) {
	for _, section := range sections {
		words := strings.Fields(section.Name)
		if words[0] != "case" {
			continue
		}
		functions, err := dag.Parse(words[1], section.Data, selector.Ops())
		if err != nil {
			t.Fatal(err)
		}
		functions[0].Name = words[1]
		code, err := selector.Select(functions[0])
		if _, isRefusal := errors.AsType[*isel.Error](err); err == nil {
			selected = append(selected, code)
		} else if !isRefusal {
			t.Errorf("%s: %v", words[1], err)
		}
	}
	return selected
}
