package chip

// Resources are the sizes that bound a function's registers and LDS, and so the waves that run at once.
type Resources struct {
	WavesPerSIMD int
	SIMDsPerUnit int // that share one LDS: a compute unit's, or from gfx10 without cumode a pair of units'

	VGPRs               int // that an instruction can name; where there are AGPRs, it can name as many of those
	VGPRFile            int // that a SIMD has for each lane, at this wave size; from gfx90a, AGPRs come out of it too
	VGPRGranule         int // a wave is given a multiple of this
	VGPREncodingGranule int // the unit of the count in a kernel descriptor

	SGPRs       int // that code can name, without VCC, FLAT_SCRATCH and XNACK_MASK
	SGPRFile    int // that a SIMD has; 0 from gfx10, where SGPRs do not limit the waves
	SGPRGranule int

	LDSBytes        int // that a work-group can have
	LDSBytesPerUnit int
	LDSGranule      int
}

func (c *Chip) resources() Resources {
	r := Resources{
		WavesPerSIMD: 10, SIMDsPerUnit: 4,
		VGPRs: 256, VGPRFile: 256, VGPRGranule: 4, VGPREncodingGranule: 4,
		SGPRs: 102, SGPRFile: 800, SGPRGranule: 16,
		LDSBytes: 64 << 10, LDSGranule: 512,
	}
	switch {
	case c.Generation == GFX6:
		r.LDSBytes, r.LDSGranule = 32<<10, 256
	case c.Has("addressablelocalmemorysize163840"):
		r.LDSBytes, r.LDSGranule = 160<<10, 1280
	}
	r.LDSBytesPerUnit = r.LDSBytes
	switch {
	case c.Generation <= GFX7:
		r.SGPRs, r.SGPRFile, r.SGPRGranule = 104, 512, 8
	case c.Has("sgpr-init-bug"):
		r.SGPRs = 96
	case c.Has("gfx90a-insts"):
		r.WavesPerSIMD, r.VGPRFile, r.VGPRGranule, r.VGPREncodingGranule = 8, 512, 8, 8
	case c.Generation >= GFX10:
		c.resizeForRDNA(&r)
	}
	return r
}

func (c *Chip) resizeForRDNA(r *Resources) {
	r.SGPRs, r.SGPRFile, r.SGPRGranule = 106, 0, 0
	switch {
	case c.Has("allocate1_5xvgprs"):
		r.WavesPerSIMD, r.VGPRFile, r.VGPRGranule = 16, 768, 12
	case c.Has("gfx10-3-insts"):
		r.WavesPerSIMD, r.VGPRFile, r.VGPRGranule = 16, 512, 8
	default:
		r.WavesPerSIMD, r.VGPRFile = 20, 512
	}
	if c.WaveSize == 32 { // its registers are half as large
		r.VGPRFile *= 2
		r.VGPRGranule *= 2
		r.VGPREncodingGranule *= 2
	}
	if c.Has("cumode") {
		r.SIMDsPerUnit /= 2
	} else {
		r.LDSBytesPerUnit *= 2
	}
}
