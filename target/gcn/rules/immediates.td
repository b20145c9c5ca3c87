// The immediate fields of instructions, with the values that each can hold.

class Ranged<list<ImmRange> ranges> : Operand<untyped> { let Ranges = ranges; }
class Unsigned<int width> : Ranged<[ImmRange<0, !sub(!shl(1, width), 1)>]>;
// Bits whose sign is the instruction's business, so that either way to write them is accepted.
class BitPattern<int width> : Ranged<[ImmRange<!sub(0, !shl(1, !sub(width, 1))), !sub(!shl(1, width), 1)>]>;
def Literal16 : BitPattern<16>;
def Literal32 : BitPattern<32>;
def CPolField : Unsigned<16>;
