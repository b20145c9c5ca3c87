package lower_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// oneNodeFunctions returns a function for each of many operations on each of many types, both divergent and
// uniform. Some are ill typed.
func oneNodeFunctions() (texts []string) {
	const (
		types  = "i1 i16 i32 i64 f16 bf16 f32 f64 v2i16 v2f16 v2i32 v2f32 v4i16 v4i32 v2i64 v2f64"
		unary  = "abs ctpop ctlz cttz bswap bitreverse fneg fabs fsqrt ffloor ftrunc frint fround fcanonicalize fexp2"
		binary = "add sub mul mulhu and or xor smin umax uaddsat ssubsat abds udiv srem shl sra rotr " +
			"fadd fsub fmul fdiv fminnum fmaximum fcopysign"
		conversions = "zero_extend sign_extend any_extend truncate fp_extend sint_to_fp uint_to_fp " +
			"fp_to_sint fp_to_uint bitcast"
	)
	add := func(ops, result, operand, operands string) {
		for op := range strings.FieldsSeq(ops) {
			node := fmt.Sprintf("t3: %s = %s # D:1 %s", result, op, operands)
			text := strings.ReplaceAll(twoInputs, "TYPE", operand) + node
			texts = append(texts, text, strings.ReplaceAll(text, "# D:1", ""))
		}
	}
	for result := range strings.FieldsSeq(types) {
		add(unary, result, result, "t1")
		add(binary, result, result, "t1, t2")
		for operand := range strings.FieldsSeq(types) {
			add(conversions, result, operand, "t1")
		}
	}
	return texts
}

// With the built-in rules, lowering passes over a node that a survey is sure of. With added ones it tries
// each shape, which shows whether that trust is misplaced.
func TestSurveyHidesNoWorkFromLowering(t *testing.T) {
	added, err := rules.Source{Name: "nothing.td", Text: "class Nothing;"}.Extend()
	if err != nil {
		t.Fatal(err)
	}
	code, texts := new(isel.Function), oneNodeFunctions()
	selects := func(s *gcn.Selector, text string) error {
		functions, err := dag.Parse("f.dag", []byte(text), s.Ops())
		if err != nil {
			return err
		}
		return s.SelectInto(functions[0], code)
	}
	processors := []string{"gfx803"}
	if llvmtest.Long() {
		processors = append(processors, "gfx700", "gfx942", "gfx1200")
	}
	for _, cpu := range processors {
		trusting, trying := newSelector(t, gcn.Config{CPU: cpu}), newSelector(t, gcn.Config{CPU: cpu, Rules: added})
		selected := 0
		for _, text := range texts {
			if err := selects(trusting, text); err == nil {
				selected++
			} else if errors.As(err, new(*isel.Error)) && selects(trying, text) == nil {
				t.Errorf("%s: %v", cpu, err)
			}
		}
		if selected < 500 {
			t.Errorf("%s: only %d functions were selected", cpu, selected)
		}
	}
}
