// How an instruction's record says what its bits are. numbers.td has the numbers themselves.

// The layouts of an instruction's bits, numbered as in package isa.
defvar PseudoFormat = 0;
defvar SOP1Format = 1;
defvar SOP2Format = 2;
defvar SOPKFormat = 3;
defvar SOPCFormat = 4;
defvar SOPPFormat = 5;
defvar SMEMFormat = 6;
defvar VOP1Format = 7;
defvar VOP2Format = 8;
defvar VOPCFormat = 9;
defvar VOP3Format = 10;
defvar VOP3PFormat = 11;
defvar MAIFormat = 12;
defvar DSFormat = 13;
defvar MUBUFFormat = 14;
defvar MTBUFFormat = 15;
defvar FLATFormat = 16;
defvar GlobalFormat = 17;
defvar ScratchFormat = 18;

// What the back end must know of an instruction, with the bits of isa.Traits.
defvar TransTrait = 1;
defvar MatrixTrait = 2;
defvar DotTrait = 4;
defvar ConvergentTrait = 8;
defvar BranchTrait = 16;
defvar ReturnTrait = 32;
defvar MetaTrait = 64;
defvar OffsetInVGPRTrait = 128;
defvar IndexInVGPRTrait = 256;
defvar StatusWordTrait = 512;
defvar ToLDSTrait = 1024;
defvar OnGDSTrait = 2048;

// The number of an operation on the processors that lack it.
defvar No = -1;
// An operation of VOP1, VOP2 or VOPC has its number in that format, from which the one in VOP3
// follows. Where it has no 32-bit encoding it has its VOP3 number, which is at least this.
defvar OnlyVOP3 = 0x100;

// An operation of the hardware. Its numbers on gfx9, gfx10, gfx11 and gfx12 are those of the list plus the step.
class Encoding<int format, list<int> numbers, int step = 0> {
  int Format = format;
  list<int> Numbers = numbers;
  int Step = step;
  int Traits = 0;
  int Dual = No;     // its number as a half of a VOPD pair
  int OnGFX90A = No; // its number from that processor on, where that differs from gfx9's
  int OnGFX942 = No;
}
def NoEncoding : Encoding<PseudoFormat, [No, No, No, No]>;

// Operations whose numbers follow each other on every processor. An empty name skips a number.
multiclass Run<int format, list<int> first, list<string> names> {
  foreach i = !range(names) in if !ne(names[i], "") then def NAME#names[i]#_encoding : Encoding<format, first, i>;
}
