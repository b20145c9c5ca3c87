package eval

import (
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
)

func TestFloatParametersOfAModuleTakeFloats(t *testing.T) {
	f := &dag.Function{Name: "k", Module: "define amdgpu_kernel void @k(float %a, double %b) {\n ret void\n}\n"}
	params, err := parametersOf(f)
	if err != nil {
		t.Fatal(err)
	}
	right, wrong := []Arg{Scalar[float32](1), Scalar[float64](1)}, []Arg{Scalar[int32](1), Scalar[int64](1)}
	for i, p := range params {
		if err := p.check(i, right[i]); err != nil {
			t.Error(err)
		}
		if p.check(i, wrong[i]) == nil {
			t.Errorf("%s takes an integer", p.name)
		}
	}
}
