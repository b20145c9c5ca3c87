package driver

import "time"

// Stats says how many nodes a run had, and where its time went.
type Stats struct {
	Nodes  int           `json:"nodes"`
	Load   time.Duration `json:"load_ns"`
	Parse  time.Duration `json:"parse_ns"`
	Select time.Duration `json:"select_ns"`
	Print  time.Duration `json:"print_ns"`
}

type phase uint8

const (
	loading phase = iota
	parsing
	selecting
	printing
	numPhases
)

// clock gives every moment of a goroutine's work to one phase.
type clock struct {
	last  time.Time
	spent [numPhases]time.Duration
}

// charge gives the time since the last call to a phase.
func (c *clock) charge(p phase) {
	elapsed := time.Since(c.last)
	c.spent[p] += elapsed
	c.last = c.last.Add(elapsed)
}

func (r *run) stats() (s Stats) {
	for _, w := range r.workers {
		s.Nodes += w.nodes
		s.Load += w.clock.spent[loading]
		s.Parse += w.clock.spent[parsing]
		s.Select += w.clock.spent[selecting]
		s.Print += w.clock.spent[printing]
	}
	return s
}

// fit scales the phases so that they add up to the time that really passed. Several jobs spend
// more than that between them.
func (s *Stats) fit(elapsed time.Duration) {
	if total := s.Load + s.Parse + s.Select + s.Print; total > 0 {
		for _, spent := range []*time.Duration{&s.Load, &s.Parse, &s.Select, &s.Print} {
			*spent = time.Duration(float64(*spent) * float64(elapsed) / float64(total))
		}
	}
}
