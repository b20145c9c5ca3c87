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
	p.clock, p.time, p.leastTime, p.isCramped = 0, 0, 0, false
	p.forEachRegion((*Pass).hideLatency)
	return p.time
}

// outcome is how many waves fit with some order, and how long each takes.
type outcome struct {
	waves int
	time  int64
}

// beats reports whether the waves get clearly more done than with another order.
func (o outcome) beats(other outcome) bool {
	const leastGainPercent = 10
	return 100*int64(o.waves)*other.time >= (100+leastGainPercent)*int64(other.waves)*o.time
}

// tryAllRegisters schedules again with all the registers that so many waves can have, and keeps the better order.
func (p *Pass) tryAllRegisters(waves int, best *outcome) {
	if ideal := (outcome{waves, p.leastTime}); !ideal.beats(*best) {
		return
	}
	p.saved = append(p.saved[:0], p.u.Instrs...)
	p.measure()
	p.setBudgetsFor(waves)
	p.budgets[generous] = p.ceiling
	time := p.hideLatencies()
	p.measure()
	if tried := (outcome{p.wavesThatFit(), time}); tried.beats(*best) {
		*best = tried
	} else {
		copy(p.u.Instrs, p.saved)
	}
}
