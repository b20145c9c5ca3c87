package backend_test

import (
	"regexp"
	"testing"
)

// pitfall is a situation in which AMDGPU back ends have gone wrong. The second line of its file says
// what right code does, and the patterns say that of assembly in which a ; ends each line.
type pitfall struct{ name, target, has, lacks string }

var pitfalls = []pitfall{
	{name: "bitop3-shared-term", target: "gfx950", has: `v_bitop3_b32`},
	{name: "d16-load-other-half", target: "gfx1151", has: `global_load_d16_b16 [^;]*;s_waitcnt vmcnt\(0\);v_mul_f16`},
	{
		name: "descriptor-call-cycle", target: "gfx1030",
		has: `global_load_dwordx4 v\[96:99\].*uses_dynamic_stack 1;.*next_free_vgpr 100;`,
	},
	{
		name: "fp8-unpack-halves", target: "gfx1201",
		has: `v_cvt_pk_f32_fp8\w* [^;]*v0;v_cvt_pk_f32_fp8_e64 [^;]*v0 op_sel:\[1,0\]`,
	},
	{
		name: "hazard-mfma-shared-accumulator", target: "gfx950",
		has: `v_mfma_f32_16x16x32_f16 [^;]*;s_nop [4-9];v_mfma_f32_16x16x16_f16 [^;]*;s_nop [6-9];v_accvgpr_read`,
	},
	{
		name: "hazard-wide-store-data", target: "gfx942", has: `buffer_store_dwordx4 v\[0:3\]`,
		lacks: `buffer_store_dwordx4 v\[0:3\][^;]*(, 0 offen;[^;]*)?;v_\w+ v(\[[02]:|[0-3],)`,
	},
	{name: "lane-swap-flags", target: "gfx950", has: `swap_b32_e64 v0, v1 fi:1;.*swap_b32_e64 v0, v1 bound_ctrl:1;`},
	{name: "lds-atomic-load", target: "gfx900", has: `ds_read_b32 v\d+, v\d+ offset:128`, lacks: `;ds_[^r]`},
	{
		name: "reloc-after-getpc", target: "gfx1200",
		has: `s_getpc_b64 [^;]*;s_wait_alu [^;]*;s_sext_i32_i16 [^;]*;[^;]*@lo\+12;s_wait_alu [^;]*;[^;]*@hi\+24;`,
	},
	{
		name: "scaled-pack-overlap", target: "gfx950",
		has: `2xpk16_fp6_f32 v\[16:21\], v\[0:15\], v\[0:15\], 2.0;`,
	},
	{name: "spill-at-divergent-join", target: "gfx900", has: `private_segment_fixed_size 64;`},
	{name: "vopd-source-parity", target: "gfx1100", has: `v0, v0, v1;v_mul_f32_e32 v2, v2, v3`, lacks: `v_dual`},
	{name: "wait-fence-back-edge", target: "gfx90a", has: `\.bb1:;s_waitcnt lgkmcnt\(0\);s_barrier`},
	{
		name: "wait-lds-dma-counter", target: "gfx942", lacks: `lgkmcnt\(1\)`,
		has: `global_load_lds_dword [^;]*;s_waitcnt lgkmcnt\(0\);.*s_waitcnt vmcnt\(0\);ds_read_b32`,
	},
	{name: "wmma-tied", target: "gfx1100", has: `mov_b32 v\d+, v23;v_wmma_f16_16x16x16_f16 [^;]* op_sel:\[0,0,1\]`},
}

func TestPitfalls(t *testing.T) {
	lineBreaks := regexp.MustCompile(`\n\s*(s_delay_alu.*\n\s*)?`)
	for _, test := range pitfalls {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			selector, functions := capture(t, "pitfalls/"+test.name+".ll", test.target)
			verifyCompiled(t, selector, functions)
			text := assemble(t, selector, functions...)
			line := lineBreaks.ReplaceAllString(text, ";")
			if !regexp.MustCompile(test.has).MatchString(line) {
				t.Errorf("want %s in:\n%s", test.has, text)
			}
			if test.lacks != "" && regexp.MustCompile(test.lacks).MatchString(line) {
				t.Errorf("want no %s in:\n%s", test.lacks, text)
			}
		})
	}
}
