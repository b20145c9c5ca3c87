package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// neighbours are pairs of names, or of parts of opcodes, that a slip of the hand exchanges.
var neighbours = func() map[string]string {
	pairs := strings.Fields(`
		ADD SUB  MIN MAX  AND OR  LSHL LSHR  LSHLREV LSHRREV  LO HI  I32 U32  I16 U16  I24 U24  SIN COS  RCP RSQ
		FLOOR CEIL  EXP LOG  UBYTE SBYTE  USHORT SSHORT  SCC0 SCC1  BITCMP0 BITCMP1  ANDN2 ORN2  NAND NOR
		SETLT SETLE  SETGT SETGE  SETULT SETULE  SETUGT SETUGE  SETOLT SETOLE  SETOGT SETOGE  SETEQ SETNE  add sub
		smin smax  umin umax  and or  srl sra  zext sext  fadd fmul  fneg fabs  seteq setne  Lo32 Hi32
		mulhu mulhs  uaddo usubo  fceil ffloor  uaddsat usubsat  ctlz cttz  sint uint  u32 i32  signed unsigned`)
	both := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		both[pair[0]], both[pair[1]] = pair[1], pair[0]
	}
	delete(both, "i32") // the type
	return both
}()

// ruleOperators each find places in a line, and say what to put there.
var ruleOperators = []struct {
	kind    string
	finds   *regexp.Regexp // its first group is replaced
	replace func(old string) string
}{
	{"swapped operands", regexp.MustCompile(`[ (](\$\w+, \$\w+)`), func(old string) string {
		a, b, _ := strings.Cut(old, ", ")
		return b + ", " + a
	}},
	{"neighbouring opcode", regexp.MustCompile(`([A-Za-z0-9]+)`), func(old string) string { return neighbours[old] }},
	{"dropped predicate", regexp.MustCompile(`Predicate = (\w+)[,; ]`), func(string) string { return "TruePredicate" }},
	{"dropped predicate", regexp.MustCompile(`Predicates = (\[[^\]]+\])`), func(string) string { return "[]" }},
	{"dropped predicate", regexp.MustCompile(`\((?:i32|i16|i64) ([a-z]+[A-Z]\w+):\$`),
		func(string) string { return "imm" }},
	{"constant off by one",
		regexp.MustCompile(`(?:\$\w+|\)|\([A-Z]\w+),? (-?(?:0x[0-9a-f]+|\d+))[,)]`), func(old string) string {
			n, _ := strconv.ParseInt(old, 0, 64)
			return strconv.FormatInt(n+1, 10)
		}},
}

// ruleMutations lists every mutation of a rule file's text.
func ruleMutations(file, text string) (all []mutation) {
	offset, number := 0, 0
	for line := range strings.Lines(text) {
		number++
		code, _, _ := strings.Cut(line, "//")
		for _, operator := range ruleOperators {
			for _, at := range operator.finds.FindAllStringSubmatchIndex(code, -1) {
				old := code[at[2]:at[3]]
				if replacement := operator.replace(old); replacement != "" && replacement != old {
					start, end := offset+at[2], offset+at[3]
					all = append(all, mutation{file, number, start, end, operator.kind, old, replacement})
				}
			}
		}
		offset += len(line)
	}
	return all
}

// ruleFiles holds the description, by file name.
type ruleFiles fstest.MapFS

func (files ruleFiles) compile(m mutation) (*rules.Set, error) {
	mutated := fstest.MapFS(maps.Clone(files))
	if file := files[m.file]; file != nil {
		mutated[m.file] = &fstest.MapFile{Data: slices.Concat(file.Data[:m.start], []byte(m.new), file.Data[m.end:])}
	}
	return rules.Compile(rules.Source{FS: mutated, Files: []string{"gcn.td"}, Whole: true})
}

// fingerprint is all that a rule matches and emits, as text.
func fingerprint(set *rules.Set, index int) string {
	rule := set.Compiled.Rules[index]
	text := fmt.Append(nil, rule.Source.SourceText(), rule.Result.ResultText(), rule.ModeMask, rule.Mode)
	for _, id := range rule.Conditions {
		text = append(text, set.Compiled.Table.Conditions[id].Name...)
	}
	rule.Source.Walk(func(t *patterns.Tree) {
		text = fmt.Append(text, t.Types, t.Tests.Memory, t.Tests.Facts, len(t.Tests.Hooks), set.Ops().Info(t.Op).Name)
	})
	return string(text)
}

func mutateRules(ctx context.Context, root string, llvm *llvmtest.Toolchain) error {
	paths, err := filepath.Glob(filepath.Join(root, "target", "gcn", "rules", "*.td"))
	if err != nil {
		return err
	}
	files := ruleFiles{}
	var all []mutation
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		files[filepath.Base(path)] = &fstest.MapFile{Data: text}
		all = append(all, ruleMutations(filepath.Base(path), string(text))...)
	}
	original, err := files.compile(mutation{})
	if err != nil {
		return err
	}
	unmutated := trial{root: root, set: original, llvm: llvm, differs: func(dag.Target, []string) bool { return false }}
	if _, err := unmutated.judge(ctx); err != nil {
		return fmt.Errorf("the tests fail with no mutation: %w", err)
	}
	known := map[string]bool{}
	for i := range original.Compiled.Rules {
		known[fingerprint(original, i)] = true
	}
	counts, tried, refused := tally{}, 0, 0
	for _, at := range order(len(all)) {
		if tried == *ruleCount {
			break
		}
		// One that the compiler refuses, or that changes no rule, says nothing about the tests.
		t := trial{root: root, llvm: llvm}
		if t.set, err = files.compile(all[at]); err == nil {
			for i := range t.set.Compiled.Rules {
				if !known[fingerprint(t.set, i)] {
					t.affected = append(t.affected, i)
				}
			}
		}
		if len(t.affected) == 0 {
			refused++
			continue
		}
		t.differs = func(target dag.Target, texts []string) bool {
			return codeOf(t.set, target, texts) != codeOf(original, target, texts)
		}
		result, failure := t.judge(ctx)
		counts.add(all[at], result, failure)
		tried++
	}
	counts.print("rules")
	fmt.Printf("rules: %d others did not compile or changed no rule\n", refused)
	return nil
}
