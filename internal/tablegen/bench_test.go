package tablegen

import (
	"fmt"
	"io"
	"path/filepath"
	"testing"
)

const descriptionHead = `
class Type<int width> { int Bits = width; }
def i16 : Type<16>; def i32 : Type<32>; def i64 : Type<64>; def f32 : Type<32>;
def ins; def outs; def node;
class Operand<Type t> { Type Ty = t; int Dwords = !div(!add(t.Bits, 31), 32); }
class Named { string Name = NAME; list<string> Features = []; int Priority = 0; bit Wide = 0; }
class Inst<string mnemonic, bits<8> op, Type t, int gen> : Named {
  string Mnemonic = mnemonic;
  string Asm = Mnemonic # " $dst, $a, $b";
  dag Outs = (outs Operand<t>:$dst);
  dag Ins = (ins Operand<t>:$a, Operand<t>:$b);
  dag Pattern = (node t:$a, t:$b);
  bits<8> Opcode = op;
  int Generation = gen;
  int Size = !if(Wide, 8, 4);
  bit Commutes = !eq(!and(op, 1), 0);
  bit MayLoad = 0; bit MayStore = 0; bit Convergent = 0;
  list<Type> Types = [t, t, t];
  string Suffix = !cond(!eq(t.Bits, 16): "b16", !eq(t.Bits, 32): "b32", true: "b64");
}
multiclass Encodings<string mnemonic, bits<8> op, Type t, int gen> {
  def _e32 : Inst<mnemonic # "_e32", op, t, gen>;
  let Wide = 1, Features = ["vop3"] in def _e64 : Inst<mnemonic # "_e64", op, t, gen>;
}
multiclass Generations<string mnemonic, bits<8> op, Type t> {
  foreach gen = [9, 10, 11] in defm _gfx # gen : Encodings<mnemonic, op, t, gen>;
}
multiclass Family<string mnemonic, bits<8> op> {
  foreach t = [i16, i32, i64, f32] in defm _ # t : Generations<mnemonic # "_" # t, op, t>;
}
`

// generatedDescription resembles an instruction set: each family expands to 24
// records of 18 fields through three multiclasses and two loops.
func generatedDescription(families int) []byte {
	text := []byte(descriptionHead)
	for i := range families {
		text = fmt.Appendf(text, "let Priority = %d in\ndefm OP%[1]d : Family<\"op%[1]d\", %d>;\n", i, i%256)
	}
	return text
}

func BenchmarkDescription(b *testing.B) {
	file := File{Name: "description.td", Text: generatedDescription(500)}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(Config{}, file); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkIntrinsicsJSON(b *testing.B) {
	dir := llvmIncludeDir(b)
	b.ReportAllocs()
	for b.Loop() {
		records, err := parsePath(filepath.Join(dir, "llvm/IR/Intrinsics.td"), dir)
		if err == nil {
			err = records.WriteJSON(io.Discard)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
