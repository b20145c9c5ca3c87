package spelling

import (
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

var wave32 = &Names{waveWords: 1}

func TestRegisterNames(t *testing.T) {
	for name, want := range map[string]machine.Operand{
		"vgpr255":                 (isa.VGPR0 + 255).Words(1),
		"sgpr8_sgpr9_sgpr10":      (isa.SGPR0 + 8).Words(3),
		"agpr99_agpr100":          (isa.AGPR0 + 99).Words(2),
		"vgpr3_hi16":              (isa.VGPR0 + 3).Words(1).Sub(machine.Part{Offset: 1, Size: 1}),
		"ttmp4_ttmp5_ttmp6_ttmp7": (isa.TTMP0 + 4).Words(4),
		"vcc":                     isa.VCC.Words(2),
		"exec_hi":                 (isa.Exec + 1).Words(1),
		"sgpr_null64":             isa.Null.Words(2),
		"src_shared_base_lo":      isa.SharedBase.Words(1),
	} {
		if got, ok := wave32.Register(name); !ok || got != want {
			t.Errorf("%s is read as %v, not %v", name, got, want)
		}
		if got := string(wave32.AppendRegister(nil, want)); got != name {
			t.Errorf("%s is written %s", name, got)
		}
	}
	if got, _ := wave32.Register("wave_vcc"); got != isa.VCC.Words(1) {
		t.Errorf("wave_vcc is %v", got)
	}
}

func TestBadRegisterNames(t *testing.T) {
	for _, name := range []string{
		"", "vgpr", "vgpr256", "vgpr-1", "vgpr1_vgpr3", "vgpr1_sgpr2", "vgpr1_", "sgpr106", "vcc_lo16", "m0_hi",
	} {
		if o, ok := wave32.Register(name); ok {
			t.Errorf("%q is read as %v", name, o)
		}
	}
}

func TestSubRegisterNames(t *testing.T) {
	for name, want := range map[string]machine.Part{
		"hi16":             {Offset: 1, Size: 1},
		"sub2_lo16":        {Offset: 4, Size: 1},
		"sub31":            {Offset: 62, Size: 2},
		"sub9_sub10_sub11": {Offset: 18, Size: 6},
	} {
		if got, ok := wave32.SubRegisterNamed(name); !ok || got != want || wave32.SubRegister(want) != name {
			t.Errorf("%s is read as %v, and written %s", name, got, wave32.SubRegister(want))
		}
	}
	if part, ok := wave32.SubRegisterNamed("sub0_sub2"); ok {
		t.Errorf("sub0_sub2 is read as %v", part)
	}
}
