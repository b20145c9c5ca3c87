package encode

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/isatest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

var imm = machine.Imm

func (p program) symbol(name, flag string, offset int64) machine.Operand {
	flags, _ := spelling.For(p.ISA.Chip).SymbolFlagNamed(flag)
	p.Symbols = append(p.Symbols, dag.Symbol{Name: name, Offset: offset, TargetFlags: flags})
	return machine.Operand{Kind: machine.Global, Value: int32(len(p.Symbols) - 1)}
}

func (p program) text(t *testing.T) string {
	t.Helper()
	var e Encoder
	if _, _, err := e.Encode(p.Unit); err != nil {
		t.Fatal(err)
	}
	return string(e.AppendText(nil, p.Unit, ".L"))
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	type operands = []machine.Operand
	highHalf := vgpr(128, 1).Sub(machine.Part{Offset: 1, Size: 1})
	for _, test := range []struct {
		cpu      string
		op       machine.Opcode
		operands operands
		want     string
	}{
		{"gfx900", op.GLOBAL_LOAD_DWORD, operands{vgpr(0, 1), vgpr(2, 2), imm(4096)}, "from -4096 to 4095"},
		{"gfx1100", op.FLAT_LOAD_DWORD, operands{vgpr(0, 1), vgpr(2, 2), imm(-4)}, "from 0 to 4095"},
		{"gfx900", op.V_ADD_F32_e64, operands{vgpr(0, 1), imm(1000), vgpr(1, 1)}, "an inline constant"},
		{"gfx1100", op.V_ADD_F32_e64, operands{vgpr(0, 1), imm(1000), imm(1001)}, "two literals"},
		{"gfx1100", op.V_ADD_F32_e32, operands{vgpr(0, 1), vgpr(1, 1), sgpr(1, 1)}, "a vector register"},
		{"gfx1100", op.V_MOV_B16_t16_e32, operands{highHalf, imm(0)}, "below v128"},
		{"gfx1100", op.S_MOV_B32, operands{sgpr(0, 1), vgpr(1, 1)}, "a scalar register or a constant"},
		{"gfx1100", op.S_MOV_B64, operands{sgpr(0, 2), imm(-1000)}, "an inline constant"},
		{"gfx900", op.S_MOV_B32, operands{isa.Null.Words(1), imm(0)}, "a scalar register"},
		{"gfx1100", op.S_MOV_B32, operands{sgpr(0, 1), {Kind: machine.FrameIndex}}, "a register or a number"},
		{"gfx1100", op.S_MOV_B32, operands{sgpr(0, 1)}, "it has 1 operands, and needs 2"},
		{"gfx900", op.S_DELAY_ALU, operands{imm(1)}, "gfx900 does not have it"},
		{"gfx900", op.COPY, operands{vgpr(0, 1), vgpr(1, 1)}, "COPY cannot be encoded: it has no encoding"},
	} {
		p := newProgram(isatest.Set(t, test.cpu, ""))
		p.block()
		p.add(test.op, test.operands...)
		if _, _, err := new(Encoder).Encode(p.Unit); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: the error is %v, and should say %q", p.InfoOf(test.op).Name, err, test.want)
		}
	}
}

// The comparison with LLVM leaves out what has no encoding, so this keeps a vector instruction from being left out.
func TestVectorInstructionsHaveEncodings(t *testing.T) {
	expandedOrGraphics := regexp.MustCompile(`_PSEUDO$|^V_SET_INACTIVE|^V_INTERP`)
	for _, target := range targets() {
		cpu, features, _ := strings.Cut(target, " ")
		set := isatest.Set(t, cpu, features)
		for opcode := range op.Count {
			info := set.Describe(opcode)
			isVector := strings.HasPrefix(info.Name, "V_") && !expandedOrGraphics.MatchString(info.Name)
			if isVector && info.Available && info.Code == isa.NoCode {
				t.Errorf("%s has no encoding on %s", info.Name, target)
			}
		}
	}
}

func TestSpecialRegistersAndAddresses(t *testing.T) {
	llvm := llvmtest.Require(t, "llvm-mc")
	for _, cpu := range []string{"gfx900", "gfx1200"} {
		p := newProgram(isatest.Set(t, cpu, ""))
		p.block()
		for _, source := range []machine.PhysReg{isa.Exec, isa.VCC, isa.SharedBase, isa.PrivateLimit, isa.TTMP0 + 4} {
			p.add(op.S_MOV_B64, sgpr(0, 2), source.Words(2))
		}
		p.add(op.S_MOV_B32, isa.M0.Words(1), (isa.Exec + 1).Words(1))
		if cpu == "gfx900" {
			p.add(op.S_MOV_B32, (isa.FlatScratch + 1).Words(1), (isa.VCC + 1).Words(1))
		}
		for _, kind := range []string{"amdgpu-rel32", "amdgpu-gotprel32", "amdgpu-abs32"} {
			p.add(op.S_GETPC_B64, sgpr(0, 2))
			p.add(op.S_NOP, imm(0))
			p.add(op.S_ADD_U32, sgpr(0, 1), sgpr(0, 1), p.symbol("g", kind+"-lo", -40))
			p.add(op.S_ADDC_U32, sgpr(1, 1), sgpr(1, 1), p.symbol("g", kind+"-hi", -40))
		}
		p.add(op.S_ENDPGM, imm(0))
		if text := p.text(t); !strings.Contains(text, "s_add") || !strings.Contains(text, ", s1, g@rel32@hi-24\n") {
			t.Errorf("the high word lies 16 bytes after S_GETPC_B64, but the text is\n%s", text)
		}
		compareWithLLVM(t, llvm, p)
	}
}

func TestNamesStayNames(t *testing.T) {
	for name, want := range map[string]string{
		"f.1": "f.1", "v0": `"v0"`, "exec_lo": `"exec_lo"`, `"a b"`: `"a b"`, `"x\22\0A;"`: `"x\"\n;"`,
	} {
		p := newProgram(isatest.Set(t, "gfx900", ""))
		p.block()
		p.add(op.S_MOV_B32, sgpr(0, 1), p.symbol(name, "amdgpu-abs32-lo", 0))
		if got := p.text(t); got != "\ts_mov_b32 s0, "+want+"@abs32@lo\n" {
			t.Errorf("@%s gives %q", name, got)
		}
	}
}

func TestTextIsReadable(t *testing.T) {
	p := newProgram(isatest.Set(t, "gfx1100", ""))
	p.block(0)
	p.add(op.GLOBAL_LOAD_DWORDX2_SADDR, vgpr(2, 2), sgpr(4, 2), vgpr(0, 1), imm(-8))
	p.add(op.S_WAITCNT, imm(0x3f7))
	p.add(op.S_DELAY_ALU, imm(0x91))
	p.add(op.V_ADD_U32_e32, vgpr(1, 1), imm(1000), vgpr(2, 1))
	p.add(op.S_BRANCH, machine.BlockID(0).Operand())
	const want = `.L0:
	global_load_b64 v[2:3], v0, s[4:5] offset:-8
	s_waitcnt vmcnt(0)
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_add_nc_u32_e32 v1, 0x3e8, v2
	s_branch .L0
`
	if got := p.text(t); got != want {
		t.Errorf("the text is\n%s", got)
	}
}

// usersInstructions are real ones that the built-in rules lack, in the forms that those hardly use.
const usersInstructions = `
defm V_ : Run<VOP1Format, [79, 98, 98, 98], ["SAT_PK_U8_I16"]>;
defm V_SAT_PK_U8_I16 : VOP<I32_1>;
def S_CMOV_B32 : SOP1_32 {
  let Encoding = Encoding<SOP1Format, [2, 5, 2, 2]>;
  let Uses = [SCC];
}
defvar Sources = (ins Zero:$src0_modifiers, VGPR_32:$src0, Zero:$src1_modifiers, VGPR_32:$src1);
let Uses = [MODE, EXEC] in {
  let Constraints = "$vdst = $old" in
  def V_ADD_F32_dpp : VALU<(outs VGPR_32:$vdst), !con((ins VGPR_32:$old), Sources,
      (ins DPPControl:$dpp_ctrl, Unsigned<4>:$row_mask, Unsigned<4>:$bank_mask, Flag:$bound_ctrl))>;
  def V_ADD_F32_sdwa : VALU<(outs VGPR_32:$vdst), !con(Sources, (ins Zero:$clamp, Zero:$omod,
      Unsigned<2>:$dst_sel, Unsigned<1>:$dst_unused, Unsigned<2>:$src0_sel, Unsigned<2>:$src1_sel))>;
}
def V_NAMELESS : VALU<(outs VGPR_32:$vdst), (ins)>;
`

func TestUsersInstructions(t *testing.T) {
	llvm := llvmtest.Require(t, "llvm-mc")
	extended, err := rules.Source{Text: usersInstructions}.Extend()
	if err != nil {
		t.Fatal(err)
	}
	s := sampler{program: newProgram(isatest.SetOf(t, extended, "gfx900", "")), Rand: rand.New(rand.NewPCG(1, 2))}
	opcode := func(name string) machine.Opcode {
		found, _ := s.ISA.Machine.Opcode(name)
		return found
	}
	for range 20 {
		for _, name := range []string{"V_SAT_PK_U8_I16_e64", "S_CMOV_B32", "V_ADD_F32_dpp", "V_ADD_F32_sdwa"} {
			s.sample(opcode(name))
		}
	}
	s.block()
	s.add(op.S_ENDPGM, imm(0))
	compareWithLLVM(t, llvm, s.program)

	s.add(opcode("V_NAMELESS"), vgpr(0, 1))
	if _, _, err := new(Encoder).Encode(s.Unit); err == nil || !strings.HasPrefix(err.Error(), "V_NAMELESS cannot") {
		t.Errorf("an instruction with no number gives the error %v", err)
	}
}

// farProgram is blocks of up to 200 KB. Each starts by naming itself, and ends in a branch to any other.
func farProgram(t *testing.T, random *rand.Rand, blocks int) (p program, targets []int32) {
	p = newProgram(isatest.Set(t, "gfx1100", ""))
	for b := range machine.BlockID(blocks) {
		target := machine.BlockID(random.IntN(blocks))
		targets = append(targets, int32(target))
		p.block(slices.Compact([]machine.BlockID{target, b + 1})...)
		p.add(op.S_MOVK_I32, sgpr(0, 1), imm(int32(b)))
		for range random.IntN(1 << random.IntN(14)) {
			p.add(op.S_CLAUSE, imm(1))
			p.add(op.S_LOAD_DWORD_IMM, sgpr(4, 1), sgpr(2, 2), imm(0))
			p.add(op.S_LOAD_DWORD_IMM, sgpr(5, 1), sgpr(2, 2), imm(4))
		}
		p.add(op.S_CBRANCH_SCC1, target.Operand())
	}
	p.block()
	p.add(op.S_MOVK_I32, sgpr(0, 1), imm(int32(blocks)))
	p.add(op.S_ENDPGM, imm(0))
	return p, targets
}

// next returns the first instruction but S_BRANCH that runs from a place on, and the place after it.
func (p program) next(b machine.BlockID, at int) (*machine.Instr, machine.BlockID, int) {
	for {
		switch body := p.Body(b); {
		case at == len(body):
			b, at = b+1, 0
		case body[at].Op == op.S_BRANCH:
			b, at = p.OperandsOf(&body[at])[0].Block(), 0
		default:
			return &body[at], b, at + 1
		}
	}
}

func TestFarBranchesArrive(t *testing.T) {
	for seed := range uint64(3) {
		p, targets := farProgram(t, rand.New(rand.NewPCG(seed, 0)), 30)
		instructions, blocks := len(p.Instrs), len(p.Blocks)
		if _, _, err := new(Encoder).Encode(p.Unit); err != nil {
			t.Fatal(err)
		}
		if err := p.Check(); err != nil || len(p.Blocks) == blocks {
			t.Fatalf("seed %d: %d blocks became %d, with the error %v", seed, blocks, len(p.Blocks), err)
		}
		var arrivals []int32
		in, b, at := p.next(0, 0)
		for instructions--; in.Op != op.S_ENDPGM; instructions-- {
			switch in.Op {
			case op.S_CBRANCH_SCC1:
				arrival, _, _ := p.next(p.OperandsOf(in)[0].Block(), 0)
				arrivals = append(arrivals, p.OperandsOf(arrival)[1].Value)
			case op.S_CLAUSE:
				if len(p.Body(b)) < at+2 {
					t.Fatalf("seed %d: a clause is cut at the end of bb.%d", seed, b)
				}
			}
			in, b, at = p.next(b, at)
		}
		if !slices.Equal(arrivals, targets) || instructions != 0 {
			t.Errorf("seed %d: the branches reach %v, not %v, and %d instructions are missed",
				seed, arrivals, targets, instructions)
		}
	}
}

func TestFarBranchesEncodeAsLLVMDoes(t *testing.T) {
	p, _ := farProgram(t, rand.New(rand.NewPCG(0, 0)), 12)
	compareWithLLVM(t, llvmtest.Require(t, "llvm-mc"), p)
}

func everyOpcode(t testing.TB) program {
	s := sampler{program: newProgram(isatest.Set(t, "gfx1100", "")), Rand: rand.New(rand.NewPCG(1, 2))}
	s.sampleAll(1)
	return s.program
}

func TestEncodingAllocatesNothing(t *testing.T) {
	var e Encoder
	p := everyOpcode(t)
	if allocations := testing.AllocsPerRun(2, func() { _, _, _ = e.Encode(p.Unit) }); allocations != 0 {
		t.Errorf("it allocates %v times", allocations)
	}
}

// BenchmarkEncode has every opcode once, each in a block of its own. The target is 30 ns an instruction.
func BenchmarkEncode(b *testing.B) {
	var e Encoder
	p := everyOpcode(b)
	for b.Loop() {
		if _, _, err := e.Encode(p.Unit); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(p.Instrs)), "ns/instr")
}
