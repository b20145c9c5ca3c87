package ops

// This file has the rowFuncs of the operations on 32-bit integers. The compiler puts each one's function
// into its loop.

func (r *Rows) unary(lanes []uint8, f func(a uint32) uint32) uint64 {
	a, out := r.In[0].Low, r.Out.Low
	for _, lane := range lanes {
		out[lane%BatchSize] = f(a[lane%BatchSize])
	}
	return 0
}

func (r *Rows) binary(lanes []uint8, f func(a, b uint32) uint32) uint64 {
	a, b, out := r.In[0].Low, r.In[1].Low, r.Out.Low
	for _, lane := range lanes {
		lane %= BatchSize
		out[lane] = f(a[lane], b[lane])
	}
	return 0
}

func (r *Rows) ternary(lanes []uint8, f func(a, b, c uint32) uint32) uint64 {
	for _, lane := range lanes {
		lane %= BatchSize
		r.Out.Low[lane] = f(r.In[0].Low[lane], r.In[1].Low[lane], r.In[2].Low[lane])
	}
	return 0
}

func moveWords(r *Rows, lanes []uint8) uint64 {
	return r.unary(lanes, func(a uint32) uint32 { return a })
}

func addWords(r *Rows, lanes []uint8) uint64 {
	return r.binary(lanes, func(a, b uint32) uint32 { return a + b })
}

func subtractWords(r *Rows, lanes []uint8) uint64 {
	return r.binary(lanes, func(a, b uint32) uint32 { return a - b })
}

func andWords(r *Rows, lanes []uint8) uint64 {
	return r.binary(lanes, func(a, b uint32) uint32 { return a & b })
}

func orWords(r *Rows, lanes []uint8) uint64 {
	return r.binary(lanes, func(a, b uint32) uint32 { return a | b })
}

func xorWords(r *Rows, lanes []uint8) uint64 {
	return r.binary(lanes, func(a, b uint32) uint32 { return a ^ b })
}

func shiftLeftWords(r *Rows, lanes []uint8) uint64 {
	return r.binary(lanes, func(a, n uint32) uint32 { return a << (n % 32) })
}

func shiftRightWords(r *Rows, lanes []uint8) uint64 {
	return r.binary(lanes, func(a, n uint32) uint32 { return a >> (n % 32) })
}

func shiftLeftRevWords(r *Rows, lanes []uint8) uint64 {
	return r.binary(lanes, func(n, a uint32) uint32 { return a << (n % 32) })
}

func shiftRightRevWords(r *Rows, lanes []uint8) uint64 {
	return r.binary(lanes, func(n, a uint32) uint32 { return a >> (n % 32) })
}

func funnelRightWords(r *Rows, lanes []uint8) uint64 {
	return r.ternary(lanes, func(a, b, n uint32) uint32 { return uint32((uint64(a)<<32 | uint64(b)) >> (n % 32)) })
}

func insertWords(r *Rows, lanes []uint8) uint64 {
	return r.ternary(lanes, func(mask, a, b uint32) uint32 { return a&mask | b&^mask })
}

func selectWords(r *Rows, lanes []uint8) uint64 {
	a, b, out, carry := r.In[0].checked(), r.In[1].checked(), r.Out.checked(), r.Carry
	for _, lane := range lanes {
		chosen := choose(carry>>(lane%BatchSize)&1 != 0, uint64(b.word(lane)), uint64(a.word(lane)))
		out.Low[lane%BatchSize] = uint32(chosen)
	}
	return 0
}
