package spelling

import (
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// file is a run of registers that are named by their place in it.
type file struct {
	prefix string
	first  machine.PhysReg
	count  int
}

const prefixLength = len("vgpr")

var files = [...]file{
	{"vgpr", isa.VGPR0, isa.MaxVGPRs},
	{"sgpr", isa.SGPR0, isa.MaxSGPRs},
	{"agpr", isa.AGPR0, isa.MaxVGPRs},
	{"ttmp", isa.TTMP0, 16},
}

// The registers that only a name in a DAG brings into a function have numbers that package isa leaves free.
const (
	trapBase machine.PhysReg = 200 + 2*iota
	trapMemory
	vccIsZero
	execIsZero
	sccAsSource
	ldsDirect
	framePointer
	noRegister
)

// special is a register with a name of its own. Each word of a pair is named too, by _lo and _hi.
type special struct {
	name  string
	first machine.PhysReg
	words int
}

var specials = [...]special{
	{"exec", isa.Exec, 2}, {"vcc", isa.VCC, 2}, {"m0", isa.M0, 1}, {"scc", isa.SCC, 1}, {"mode", isa.Mode, 1},
	{"sgpr_null", isa.Null, 1}, {"sgpr_null64", isa.Null, 2},
	{"sgpr_null128", isa.Null, 4}, {"sgpr_null256", isa.Null, 8},
	{"flat_scr", isa.FlatScratch, 2}, {"xnack_mask", isa.XnackMask, 2},
	{"src_shared_base", isa.SharedBase, 2}, {"src_shared_limit", isa.SharedLimit, 2},
	{"src_private_base", isa.PrivateBase, 2}, {"src_private_limit", isa.PrivateLimit, 2},
	{"src_pops_exiting_wave_id", isa.PopsExitingWaveID, 1},
	{"tba", trapBase, 2}, {"tma", trapMemory, 2}, {"src_vccz", vccIsZero, 1}, {"src_execz", execIsZero, 1},
	{"src_scc", sccAsSource, 1}, {"lds_direct", ldsDirect, 1}, {"fp_reg", framePointer, 1}, {"noreg", noRegister, 1},
}

func (s special) isPair() bool { return s.words == 2 && s.first != isa.Null }

var wordSuffixes = [...]string{"_lo", "_hi"}

// Register implements [machine.Names]. It also knows the rules' names for the registers that
// depend on the wave size.
func (n *Names) Register(name string) (o machine.Operand, ok bool) {
	for offset, half := range [...]string{"_lo16", "_hi16"} {
		if word, isHalf := strings.CutSuffix(name, half); isHalf {
			o, ok = n.wholeRegister(word)
			return o.Sub(machine.Part{Offset: uint8(offset), Size: 1}), ok && o.NumWords() == 1
		}
	}
	return n.wholeRegister(name)
}

func (n *Names) wholeRegister(name string) (machine.Operand, bool) {
	for i := range files {
		if o, ok := files[i].tuple(name); ok {
			return o, true
		}
	}
	switch name {
	case "wave_exec":
		return isa.Exec.Words(n.waveWords), true
	case "wave_vcc":
		return isa.VCC.Words(n.waveWords), true
	}
	for _, s := range specials {
		switch suffix, ok := strings.CutPrefix(name, s.name); {
		case !ok:
		case suffix == "":
			return s.first.Words(s.words), true
		case s.isPair() && suffix == wordSuffixes[0]:
			return s.first.Words(1), true
		case s.isPair() && suffix == wordSuffixes[1]:
			return (s.first + 1).Words(1), true
		}
	}
	return machine.Operand{}, false
}

// tuple reads the name of consecutive registers of the file, such as "sgpr4_sgpr5".
func (f *file) tuple(name string) (o machine.Operand, ok bool) {
	first, words := 0, 0
	for more := true; more; words++ {
		if !strings.HasPrefix(name, f.prefix) {
			return o, false
		}
		var digits string
		digits, name, more = strings.Cut(name[prefixLength:], "_")
		if digits == "" || digits[0] < '0' || digits[0] > '9' {
			return o, false
		}
		index, err := strconv.Atoi(digits)
		if words == 0 {
			first = index
		}
		if err != nil || index != first+words || index >= f.count {
			return o, false
		}
	}
	return (f.first + machine.PhysReg(first)).Words(words), words*machine.WordBits <= machine.MaxTupleBits
}

// AppendRegister implements [machine.Names].
func (*Names) AppendRegister(buf []byte, o machine.Operand) []byte {
	buf = appendWords(buf, o.PhysReg(), o.NumWords())
	if o.Size == 1 && o.PhysReg() != isa.SCC {
		buf = append(append(buf, '_'), halfNames[o.Offset%machine.UnitsPerWord]...)
	}
	return buf
}

func appendWords(buf []byte, first machine.PhysReg, words int) []byte {
	for i := range files {
		if at := int(first - files[i].first); at >= 0 && at < files[i].count {
			return files[i].appendTuple(buf, at, words)
		}
	}
	for _, s := range specials {
		word := int(first - s.first)
		switch {
		case word == 0 && words == s.words:
			return append(buf, s.name...)
		case s.isPair() && words == 1 && (word == 0 || word == 1):
			return append(append(buf, s.name...), wordSuffixes[word]...)
		}
	}
	return strconv.AppendInt(append(buf, "unknown"...), int64(first), 10)
}

func (f *file) appendTuple(buf []byte, first, words int) []byte {
	for i := range words {
		if i > 0 {
			buf = append(buf, '_')
		}
		buf = machine.AppendNumber(append(buf, f.prefix...), uint32(first+i))
	}
	return buf
}
