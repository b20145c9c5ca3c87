// The immediate fields of instructions, with the values that each can hold.

class Ranged<list<ImmRange> ranges> : Operand<untyped> { let Ranges = ranges; }
class Unsigned<int width> : Ranged<[ImmRange<0, !sub(!shl(1, width), 1)>]>;
// Bits whose sign is the instruction's business, so that either way to write them is accepted.
class BitPattern<int width> : Ranged<[ImmRange<!sub(0, !shl(1, !sub(width, 1))), !sub(!shl(1, width), 1)>]>;
def Literal16 : BitPattern<16>;
def Literal32 : BitPattern<32>;
def CPolField : Unsigned<16>;
def Flag : BitPattern<1>;
def ZeroOr16 : BitPattern<16> { let DefaultOps = (ops 0); }
def InlineInteger : Ranged<[ImmRange<-16, 64>]>;

//===-- Offsets -----------------------------------------------------------===//

// The back end takes the first range that a processor has for the offsets that it may fold.
class UpTo<int width, Predicate where> : ImmRange<0, !sub(!shl(1, width), 1), where>;
class Around<int width, Predicate where> : ImmRange<!sub(0, !shl(1, width)), !sub(!shl(1, width), 1), where>;
def isGFX9OrGFX11 : AnyOf<[isGFX9Only, isGFX11Only], "gfx9 or gfx11">;

def FlatOffsetField : Ranged<
    [Around<23, isGFX12Plus>, UpTo<12, isGFX9OrGFX11>, UpTo<11, HasGFX10_3Insts>, ImmRange<0, 0>]>;
def GlobalOffsetField : Ranged<[Around<23, isGFX12Plus>, Around<12, isGFX9OrGFX11>, Around<11, isGFX10Only>]>;
def ScratchOffsetField : Ranged<[Around<23, isGFX12Plus>, Around<12, isGFX11Only>, Around<11, HasGFX10_3Insts>,
                                 UpTo<11, isGFX10Only>, UpTo<12, isGFX9Only>]>;
def BufferOffsetField : Ranged<[UpTo<23, isGFX12Plus>, UpTo<12, isNotGFX12Plus>]>;
// A scalar load faults if its offsets add up to less than zero. Before gfx8 they count words.
def ScalarOffsetField : Ranged<[UpTo<23, isGFX12Plus>, UpTo<20, isGFX8Plus>, UpTo<8, isGFX6GFX7>]>;
def LDSOffsetField : Unsigned<16>;

//===-- DPP ---------------------------------------------------------------===//

def HasRowBroadcast : AnyOf<[isGFX90APlus, isGFX10Plus], "gfx90a, or gfx10 or later">;
def DPPControl : Ranged<!listconcat(
    [ImmRange<0, 0xff>],                                                                // a permutation of each four
    !foreach(row, [0x100, 0x110, 0x120], ImmRange<!add(row, 1), !add(row, 15)>),        // row shifts and rotations
    [ImmRange<0x130, 0x13c, isNotGFX10Plus, 4>, ImmRange<0x140, 0x141>,                 // wave shifts; mirrors
     ImmRange<0x142, 0x143, isNotGFX10Plus>,                                            // broadcasts to the next rows
     ImmRange<0x150, 0x15f, HasRowBroadcast>, ImmRange<0x160, 0x16f, isGFX10Plus>])>;   // within a row; xor
