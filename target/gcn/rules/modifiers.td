// The small operands that an instruction keeps together in one word. Package isa has the same places.

// Vector ALU instructions.
def Src0ModifiersBits : PackedOperand<"src0_modifiers", 0, 4>;
def Src1ModifiersBits : PackedOperand<"src1_modifiers", 4, 4>;
def Src2ModifiersBits : PackedOperand<"src2_modifiers", 8, 4>;
def ClampBits : PackedOperand<"clamp", 12, 1>;
def OModBits : PackedOperand<"omod", 13, 2>;
def OpSelBits : PackedOperand<"op_sel", 15, 4>;
def OpSelHiBits : PackedOperand<"op_sel_hi", 19, 3>;
def NegLoBits : PackedOperand<"neg_lo", 22, 3>;
def NegHiBits : PackedOperand<"neg_hi", 25, 3>;

// Memory instructions.
def CachePolicyBits : PackedOperand<"cpol", 0, 16>;
def SwizzleBits : PackedOperand<"swz", 16, 1>;
def GDSBits : PackedOperand<"gds", 17, 1>;
