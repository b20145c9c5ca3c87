package encode

import (
	"regexp"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// An opcode keeps the name that it had when it first appeared, and later generations renamed many.
// Each string holds pairs of a pattern and what replaces it, which apply in order.
const (
	// everywhere takes off what tells the forms of one operation apart.
	everywhere = `
		^si_call$ s_swappc_b64   ^si_tcreturn.* s_setpc_b64   ^(ds_read_.\d+)_t16 ${1}_d16   _mix_f16_t16 _mixlo_f16
		^(s_.*load.*?)(_sgpr)?(_imm)?(_ec)?$ $1   ^(s_.*barrier.*)_(imm|m0)$ $1
		^(t?buffer.*?)(_tfe|_lds)?(_vbuffer)?_(offset|offen|idxen|bothen).* $1
		^((flat|global|scratch)_.*?)(_w\d\d)?(_saddr|_svs|_st)?(_rtn|_t16)?$ $1
		^(v_s?mfma.*?)(_mac)?(_vgprcd)?_e64 $1   ^v_(mad|fma|div_fixup)_(.16)_e64 v_${1}_legacy_$2
		(_(e32|e64|t16|fake16|opsel|op_sel|nosdst|gfx\d+|pseudo|dpp8?|sdwa|twoaddr|threeaddr|tied|w32|w64))+$ ""
		^(s_set(reg|pc).*)_(mode|return)$ $1   _(sideeffects|indirect_read|indirect_write)$ ""`
	onGFX9     = `^v_(addc|subb|subbrev)_u32 v_${1}_co_u32`
	untilGFX90 = `^global_load_lds_ global_load_`
	onGFX942   = `
		(_f8f6f4)_f._f.$ $1
		^(v_mfma_.*x\d+)(x?f\d\d|bf16|i8)(_1k)?$ ${1}_$2
		^(v_mfma_.32_32x32x(1_f32|4_f16|4_bf16|4_i8))$ $1:2b   ^(v_mfma_.32_16x16x(1_f32|4_f16|4_bf16|4_i8))$ $1:4b
		^(v_mfma_.32_4x4x.*) $1:16b   ^(v_mfma_f64_4x4x.*) $1:4b   _([a-z]+\d+):(\d+b)$ _${2}_$1`
	fromGFX10 = `
		^v_addc_ v_add_co_ci_   ^v_subb_ v_sub_co_ci_   ^v_subbrev_ v_subrev_co_ci_
		^v_(add|sub|subrev)_(u32|i32|i16)$ v_${1}_nc_$2`
	onGFX10   = `_atomic_(min|max)_f64 _atomic_f${1}_x2`
	fromGFX11 = `
		^ds_read ds_load   ^ds_write ds_store   ^ds_wrxchg ds_storexchg   (load|store)2st64 ${1}_2addr_stride64
		(load|store)2_ ${1}_2addr_   _format_d16_ _d16_format_   _([us]?byte|short)_(d16.*) _${2}_$1
		_ubyte$ _u8   _sbyte$ _i8   _byte$ _b8   _ushort$ _u16   _sshort$ _i16   _short$ _b16
		_dword$ _b32   _dwordx2$ _b64   _dwordx3$ _b96   _dwordx4$ _b128   _dwordx8$ _b256   _dwordx16$ _b512
		_atomic_(add|sub|csub|inc|dec)(_x2)?$ _atomic_${1}_u32$2
		_atomic_(swap|cmpswap|and|or|xor)(_x2)?$ _atomic_${1}_b32$2
		_atomic_s(min|max) _atomic_${1}_i32   _atomic_([uf])(min|max) _atomic_${2}_${1}32   32_x2$ 64
		^s_(and|or)n1_ s_${1}_not0_   ^s_(and|or)n2_ s_${1}_not1_   ^s_ff1_ s_ctz_   ^s_flbit_i32_b s_clz_i32_u
		^s_flbit_ s_cls_   ^v_ffbh_i32 v_cls_i32   ^v_ffbh_u32 v_clz_i32_u32   ^v_ffbl_b32 v_ctz_i32_b32
		_cvt_flr_ _cvt_floor_   _cvt_rpi_ _cvt_nearest_   _cvt_pk(norm|rtz)_ _cvt_pk_${1}_   _legacy_f32 _dx9_zero_f32
		^v_dot2c_ v_dot2acc_   ^s_inst_prefetch s_set_inst_prefetch_distance`
	fromGFX12 = `
		_csub_ _sub_clamp_   _bvh_stack_rtn_ _bvh_stack_push4_pop1_rtn_   ^s_waitcnt_depctr s_wait_alu
		_(min|max|min3|max3|med3|minmax|maxmin)(_rtn)?(_f\d\d)$ _${1}_num$2$3
		^s_addc_ s_add_co_ci_   ^s_subb_ s_sub_co_ci_   ^s_(add|addk|sub)_([iu]32) s_${1}_co_$2
		^s_(add|sub)_u64 s_${1}_nc_u64   ^v_mad_([iu]64) v_mad_co_$1`
)

type renaming struct {
	pattern *regexp.Regexp
	to      string
}

func renamings(lists ...string) func() []renaming {
	return sync.OnceValue(func() (all []renaming) {
		words := strings.Fields(strings.Join(lists, " "))
		for i := 0; i < len(words); i += 2 {
			all = append(all, renaming{regexp.MustCompile(words[i]), strings.Trim(words[i+1], `"`)})
		}
		return all
	})
}

var (
	cdna3Renamings      = renamings(everywhere, onGFX9, onGFX942)
	generationRenamings = map[chip.Generation]func() []renaming{
		chip.GFX9:  renamings(everywhere, onGFX9, untilGFX90),
		chip.GFX10: renamings(everywhere, fromGFX10, onGFX10, untilGFX90),
		chip.GFX11: renamings(everywhere, fromGFX10, fromGFX11),
		chip.GFX12: renamings(everywhere, fromGFX10, fromGFX11, fromGFX12),
	}
)

// mnemonic returns the name of an instruction in assembly text, with no suffix for its encoding.
func (p *processor) mnemonic(info *isa.Info) string {
	name, known := p.mnemonics[info]
	if known {
		return name
	}
	all := generationRenamings[p.generation]
	if p.isCDNA3 {
		all = cdna3Renamings
	}
	name = strings.ToLower(info.Name)
	for _, r := range all() {
		name = r.pattern.ReplaceAllString(name, r.to)
	}
	if p.mnemonics == nil {
		p.mnemonics = map[*isa.Info]string{}
	}
	p.mnemonics[info] = name
	return name
}
