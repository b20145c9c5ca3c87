package backstage

// BindingKind says what the payload of an isel.Binding is. A binding is one word, with its kind in
// the low bits, since the matcher copies several for each node.
type BindingKind int64

// The kinds of binding.
const (
	ValueBinding    BindingKind = iota // a dag.Value
	ImmBinding                         // a number
	RegisterBinding                    // a table.RegisterID
	EncodedBinding                     // a number, as an operand writes it
	RestBinding                        // a node's operands from some index on
)

const KindBits = 3

// Bind makes a binding.
func Bind[B ~int64](kind BindingKind, payload int64) B { return B(payload<<KindBits | int64(kind)) }

// KindOf returns the kind of a binding.
func KindOf[B ~int64](b B) BindingKind { return BindingKind(b & (1<<KindBits - 1)) }

// PayloadOf returns the payload of a binding.
func PayloadOf[B ~int64](b B) int64 { return int64(b >> KindBits) }
