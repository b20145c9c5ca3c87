package kernel

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
)

// Error is a misuse of a [Builder].
type Error struct {
	File     string // where the call was made
	Line     int
	Call     string   // the method or function, such as "Add"
	Operands []string // the types of the values that it was given
	Cause    string
}

// Error returns "file:line: error: Add(i32, f32): cause".
func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d: error: %s(%s): %s", e.File, e.Line, e.Call, strings.Join(e.Operands, ", "), e.Cause)
}

func typesOf(values []Value) (types []string) {
	for _, v := range values {
		types = append(types, v.String())
	}
	return types
}

// fail keeps the first error, and returns the zero Value.
func (b *Builder) fail(operands []Value, format string, args ...any) Value {
	if b.err != nil {
		return Value{}
	}
	b.err = &Error{Operands: typesOf(operands), Cause: fmt.Sprintf(format, args...)}
	// Methods call each other, so the one to blame is found on the stack: the last before the user's code.
	const deepest = 32
	callers, prefix := make([]uintptr, deepest), reflect.TypeFor[Error]().PkgPath()+"."
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, prefix) {
			b.err.File, b.err.Line = frame.File, frame.Line
			break
		}
		b.err.Call = frame.Function[strings.LastIndexByte(frame.Function, '.')+1:]
	}
	return Value{}
}

// usable reports whether building can go on with the given values.
func (b *Builder) usable(values ...Value) bool {
	switch {
	case b.err != nil:
	case b.selector == nil:
		b.fail(values, "the builder has no selector; make it with New")
	case b.workspace == nil:
		b.fail(values, "the function is finished")
	}
	for i, v := range values {
		switch {
		case b.err != nil:
			return false
		case v.owner == nil:
			b.fail(values, "value %d is the zero Value", i+1)
		case v.owner != b:
			b.fail(values, "value %d belongs to another builder", i+1)
		case !b.inScope(v.v):
			b.fail(values, "value %d was made inside an if or a loop that has ended; return it from there", i+1)
		}
	}
	return b.err == nil
}

// require reports whether a condition holds and nothing has failed.
func (b *Builder) require(holds bool, cause string, operands ...Value) bool {
	if !holds {
		b.fail(operands, "%s", cause)
	}
	return b.err == nil
}

// numbers is usable for values that must not be pointers.
func (b *Builder) numbers(values ...Value) bool {
	b.usable(values...)
	for i, v := range values {
		if v.space != 0 {
			b.fail(values, "value %d is a pointer; use Index or Offset, or take its Address", i+1)
		}
	}
	return b.err == nil
}
