package dialect_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// toMIR takes a text all the way that code which is to be run goes.
func toMIR(s *gcn.Selector, text string) (string, error) {
	functions, err := dag.Parse("in", []byte(text), s.Ops())
	if err != nil {
		return "", err
	}
	code, err := s.Select(functions[0])
	if err != nil {
		return "", err
	}
	var mir strings.Builder
	err = s.WriteMIR(&mir, code)
	return mir.String(), err
}

// The archive's opening comment describes its form.
func TestSlips(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/slips.txtar")
	if err != nil {
		t.Fatal(err)
	}
	s, err := gcn.NewSelector(gcn.Config{CPU: "gfx900"})
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range archive.Files {
		t.Run(section.Name, func(t *testing.T) {
			text, slips, _ := strings.Cut(string(section.Data), "\nSLIPS\n")
			if _, err := toMIR(s, text+"\n"); err != nil {
				t.Fatalf("without a slip: %v", err)
			}
			for slip := range strings.Lines(slips) {
				fields := strings.Split(strings.ReplaceAll(strings.TrimSpace(slip), `\n`, "\n"), " => ")
				if len(fields) != 3 || !strings.Contains(text, fields[0]) {
					t.Fatalf("this is no slip of the function: %s", slip)
				}
				got, err := toMIR(s, strings.ReplaceAll(text, fields[0], fields[1])+"\n")
				if err != nil {
					got = err.Error()
				}
				if !regexp.MustCompile(fields[2]).MatchString(got) {
					t.Errorf("%sgot %s", slip, got)
				}
			}
		})
	}
}

// LLVM lets assembly clobber a register that the processor lacks. A hand-written function may not.
func TestClobberOfAMissingRegister(t *testing.T) {
	const module = "module\n| define void @f() {\n|   ret void\n| }\nfunction @f\n  | alignment: 1\n"
	const nodes = "t0: ch,glue = EntryToken\n" +
		"t1: ch,glue = inlineasm t0, TargetExternalSymbol:i64'', MDNode:ch<null>, TargetConstant:i64<1>, " +
		"TargetConstant:i32<12>, Register:i32 $sgpr104\n" +
		"t2: ch = AMDGPUISD::RET_GLUE t1\n"
	s, err := gcn.NewSelector(gcn.Config{CPU: "gfx900"})
	if err != nil {
		t.Fatal(err)
	}
	if mir, err := toMIR(s, module+nodes); !strings.Contains(mir, "early-clobber $sgpr104") {
		t.Errorf("captured, it gives the error %v and:\n%s", err, mir)
	}
	if _, err := toMIR(s, nodes); err == nil || !strings.Contains(err.Error(), "gfx900 has no register $sgpr104") {
		t.Errorf("hand-written, it gives the error %v", err)
	}
}
