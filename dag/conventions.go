package dag

import "strings"

// Conventions are what the reader, the checker and the divergence analysis need to know of a target.
// Every function must be set; [NewOpSet] starts with those of a target that has no lanes and no rules.
type Conventions struct {
	// IsScalar reports whether a register class or a physical register holds one value for all lanes.
	IsScalar func(name string) bool
	// IsPerLane reports whether one address in the space may name different memory in each lane.
	IsPerLane func(AddrSpace) bool
	// PointerType returns the integer type of a pointer.
	PointerType func(AddrSpace) Type
	// IsKernel reports whether functions of a calling convention have no caller to pass them registers.
	IsKernel func(convention string) bool
	// TargetWords are how a target line may go on, besides with a feature or a whole triple. They tell it from prose.
	TargetWords []string
	// IsTriple tells a triple from a processor, whose name may have hyphens too.
	IsTriple func(word string) bool
	// Roles gives, by name, the target's operations that have a part in control flow.
	Roles map[string]Role
	// Renamed maps the names that older versions of LLVM print to LLVM 22's, both without any
	// "XXXISD::" prefix.
	Renamed map[string]string
	// Homonyms maps a name that LLVM prints for two operations to the name of the one that gives no value.
	Homonyms map[string]string
	// ModeKeys names the bits of a [Mode] from the lowest up. On a mode line, "key=false" sets one.
	ModeKeys []string
	// MemFlagWords names the flags of a memory operand from FirstTargetMemFlag up, without their quotes.
	MemFlagWords []string
	// CustomPointers are the names in pointers such as `custom "name"` that MIR can have too.
	CustomPointers []string
	// Complete adds to a function that was read the live-ins that its text leaves out. The function
	// has passed every check but the target's. isPaste says that it has no function line.
	Complete func(f *Function, isPaste bool)
	// Check reports the first of the target's own rules that a function breaks. The function has
	// passed every other check.
	Check func(*Function) *Error
}

// Role is the part that a target's operation has in control flow.
type Role uint8

// The roles. An operation may have several.
const (
	Returns   Role = 1 << iota // control leaves the function there, so it ends its block
	Stops                      // the program may end there, as at a trap, so its block needs no other end
	Branches                   // it turns lanes off or on, and jumps to its block only for the whole wave
	GivesMask                  // its result is a set of lanes: one value for the wave, wherever it is read
	TakesMask                  // its last value operand is such a set
	Calls                      // any register may hold a result after it
)

var plainConventions = Conventions{
	IsScalar:    func(string) bool { return true },
	IsPerLane:   func(AddrSpace) bool { return false },
	PointerType: func(AddrSpace) Type { return I64 },
	IsKernel:    func(string) bool { return false },
	IsTriple:    func(word string) bool { return strings.Contains(word, "-") },
	Complete:    func(*Function, bool) {},
	Check:       func(*Function) *Error { return nil },
}

// SetConventions tells the set about its target, once the target's operations are defined.
func (s *OpSet) SetConventions(c Conventions) {
	s.Conventions, s.roles = c, make([]Role, len(s.infos))
	for name, role := range c.Roles {
		if op := s.Lookup(name); op != NoOp {
			s.roles[op] = role
		}
	}
}

// Role returns an operation's part in control flow. It is 0 for every target-independent operation.
func (s *OpSet) Role(op Op) Role {
	if int(op) < len(s.roles) {
		return s.roles[op]
	}
	return 0
}
