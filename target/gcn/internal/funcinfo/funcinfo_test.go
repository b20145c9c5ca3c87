package funcinfo

import (
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

func newReader(t testing.TB, cpu string) *Reader {
	c, err := chip.New(dag.Target{CPU: cpu})
	if err != nil {
		t.Fatal(err)
	}
	return NewReader(c, abi.New(c, rules.Builtin().Ops()), new(irmodule.Cache))
}

const carried = `machineFunctionInfo:
  gdsSize: 7
  # ldsSize: 8
  ldsSize:         0x40 # bytes
  argumentInfo:
    privateSegmentBuffer: { reg: '$sgpr0_sgpr1_sgpr2_sgpr3' }
    kernargSegmentPtr:
      reg: "$sgpr4_sgpr5"
    workGroupIDX: {reg: '$sgpr6'}
    privateSegmentWaveByteOffset: { reg: '$sgpr7' }
    workItemIDX:     { reg: '$vgpr0', mask: 1023 }
`

func captured(attributes string) *dag.Function {
	return &dag.Function{
		Name: "k", CallingConv: "amdgpu_kernel", Carried: carried,
		Module: "define amdgpu_kernel void @k(ptr %p) " + attributes + " { ret void }",
	}
}

func TestFieldsInAnyStyle(t *testing.T) {
	info, err := newReader(t, "gfx900").Read(captured(""))
	if err != nil {
		t.Fatal(err)
	}
	got := [...]int{int(info.LDSBytes), info.Kernel.UserSGPRs, int(info.SegmentOffsetOfWave), int(info.FlatScratchInit)}
	if want := [...]int{64, 6, 7, int(unit.None)}; got != want {
		t.Errorf("LDS, user SGPRs, the wave's offset and the flat scratch base are %v, want %v", got, want)
	}
}

func TestLimits(t *testing.T) {
	limits := func(sgprs, vgprs, mostVGPRs, waves int) unit.Limits {
		return unit.Limits{SGPRs: sgprs, VGPRs: vgprs, MostVGPRs: mostVGPRs, Waves: waves}
	}
	const small = `"amdgpu-flat-work-group-size"="1,64" `
	for _, test := range []struct {
		cpu, attributes string
		want            unit.Limits
	}{
		{"gfx900", "", limits(102, 64, 64, 10)}, // 16 waves on 4 SIMDs
		{"gfx900", small, limits(102, 256, 256, 10)},
		{"gfx900", small + `"amdgpu-waves-per-eu"="8"`, limits(74, 32, 256, 10)},
		{"gfx900", small + `"amdgpu-waves-per-eu"="11"`, limits(102, 256, 256, 10)},
		{"gfx900", small + `"amdgpu-num-vgpr"="40"`, limits(102, 40, 256, 10)},
		{"gfx900", small + `"amdgpu-num-sgpr"="48"`, limits(42, 256, 256, 10)},
		{"gfx90a", small, limits(102, 512, 512, 8)},
		{"gfx90a", small + `"amdgpu-num-vgpr"="40"`, limits(102, 80, 512, 8)},
		{"gfx1030", "", limits(106, 128, 128, 16)},
		{"gfx1030", small + `"amdgpu-waves-per-eu"="2,4"`, limits(106, 256, 256, 4)},
	} {
		info, err := newReader(t, test.cpu).Read(captured(test.attributes))
		if err != nil || info.Limits != test.want {
			t.Errorf("on %s with %s: got %+v, %v; want %+v", test.cpu, test.attributes, info.Limits, err, test.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	seed := captured(`"amdgpu-waves-per-eu"="2,4" "amdgpu-lds-size"="9" !reqd_work_group_size !{i32 1, i32 2, i32 3}`)
	f.Add(seed.Module+"\n@l = addrspace(3) global i8 poison, !absolute_symbol !{i32 4, i32 5}"+
		"\n@v = global i32 ptrtoint (ptr addrspace(3) @l to i32)", seed.Carried)
	r := newReader(f, "gfx90a")
	f.Fuzz(func(t *testing.T, module, carried string) {
		info, err := r.Read(&dag.Function{Name: "k", CallingConv: "amdgpu_kernel", Module: module, Carried: carried})
		if err != nil {
			return
		}
		if l := info.Limits; min(l.SGPRs, l.VGPRs, l.Waves) < 1 || l.SGPRs > 102 || l.VGPRs > 512 || l.Waves > 8 {
			t.Errorf("the limits are %+v", l)
		}
		variables, _, _ := info.Module.Data()
		for _, v := range variables {
			if uint64(len(v.Bytes)) > v.Size {
				t.Errorf("@%s has %d bytes, but the size %d", v.Name, len(v.Bytes), v.Size)
			}
		}
	})
}

func TestConventionComesFromTheModule(t *testing.T) {
	f := &dag.Function{Name: "f", Module: "define amdgpu_gfx void @f() { ret void }"}
	if info, err := newReader(t, "gfx900").Read(f); err != nil || info.Convention != unit.GfxCallable {
		t.Errorf("got the convention %d, and the error %v", info.Convention, err)
	}
}

func TestGroupIDInATrapRegisterNeedsBothWaivers(t *testing.T) {
	f := captured(`"amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-cluster-id-z"`)
	f.Carried = `machineFunctionInfo:
  argumentInfo:
    kernargSegmentPtr: { reg: '$sgpr0_sgpr1' }
    workItemIDX: { reg: '$vgpr0' }
`
	info, err := newReader(t, "gfx1200").Read(f)
	if err != nil {
		t.Fatal(err)
	}
	if y, z := info.Kernel.Inputs[abi.GroupY], info.Kernel.Inputs[abi.GroupZ]; y != elsewhere || z == elsewhere {
		t.Errorf("got %v for y and %v for z; want y alone", y, z)
	}
}
