package driver

import (
	"cmp"
	"encoding/json"
	"io"
	"time"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Stats says how many nodes a run had, and where its time went.
type Stats struct {
	Nodes   int           `json:"nodes"`
	Load    time.Duration `json:"load_ns"`
	Parse   time.Duration `json:"parse_ns"`
	Select  time.Duration `json:"select_ns"`
	Compile time.Duration `json:"compile_ns,omitempty"`
	Print   time.Duration `json:"print_ns"`
}

// produce loads the rules, calls write with the output, and then reports the run's Stats if asked to.
func (o Options) produce(output string, withStats bool, write func(*Session, io.Writer) (Stats, error)) error {
	start := time.Now()
	s, err := Open(o)
	if err != nil {
		return err
	}
	loaded := time.Since(start)
	var stats Stats
	err = s.WriteOutput(output, func(out io.Writer) (err error) {
		stats, err = write(s, out)
		return err
	})
	if !withStats {
		return err
	}
	if elapsed := time.Since(start) - loaded; s.Jobs > 1 {
		stats.fit(elapsed)
	} else { // opening and closing the output count too
		stats.Print = elapsed - stats.Load - stats.Parse - stats.Select - stats.Compile
	}
	stats.Load += loaded
	if err != nil { // the statistics are the last line
		err = Report(s.Stderr, err)
	}
	return cmp.Or(err, json.NewEncoder(s.Stderr).Encode(stats))
}

// countInner counts nodes as LLVM's dumps do: without the leaves.
func countInner(f *dag.Function) (count int) {
	nodes := f.Nodes()
	for i := range nodes {
		if !nodes[i].Op.IsLeaf() {
			count++
		}
	}
	return count
}

type phase uint8

const (
	loading phase = iota
	parsing
	selecting
	compiling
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
		s.Compile += w.clock.spent[compiling]
		s.Print += w.clock.spent[printing]
	}
	return s
}

// fit scales the phases so that they add up to the time that really passed. Several jobs spend
// more than that between them.
func (s *Stats) fit(elapsed time.Duration) {
	if total := s.Load + s.Parse + s.Select + s.Compile + s.Print; total > 0 {
		for _, spent := range []*time.Duration{&s.Load, &s.Parse, &s.Select, &s.Compile, &s.Print} {
			*spent = time.Duration(float64(*spent) * float64(elapsed) / float64(total))
		}
	}
}
