package schedule

// tryBudgets reorders every region, and does so again with more registers if loads are short of them.
func (p *Pass) tryBudgets() {
	best := outcome{waves: p.waves, time: p.hideLatencies()}
	if p.isCramped && p.budgets[generous] != p.ceiling {
		p.tryAllRegisters(p.waves, &best)
	}
	// With fewer waves than these, each one hides more than its registers could.
	const fewestWaves = 4
	if p.isCramped && p.waves > fewestWaves {
		p.tryAllRegisters(p.waves-1, &best)
	}
}

// hideLatencies reorders every region, and returns about how long a wave then takes.
func (p *Pass) hideLatencies() (time int64) {
	p.clock, p.time, p.isCramped = 0, 0, false
	p.forEachRegion((*Pass).hideLatency)
	return p.time
}

// outcome is how many waves fit with some order, and how long each takes.
type outcome struct {
	waves int
	time  int64
}

// tryAllRegisters schedules again with all the registers that so many waves can have. It keeps the new order
// if the waves then get clearly more done than with the best so far.
func (p *Pass) tryAllRegisters(waves int, best *outcome) {
	const leastGainPercent = 10
	p.saved = append(p.saved[:0], p.u.Instrs...)
	p.measure()
	p.setBudgetsFor(waves)
	p.budgets[generous] = p.ceiling
	time := p.hideLatencies()
	p.measure()
	if fit := p.wavesThatFit(); 100*int64(fit)*best.time >= (100+leastGainPercent)*int64(best.waves)*time {
		*best = outcome{fit, time}
	} else {
		copy(p.u.Instrs, p.saved)
	}
}
