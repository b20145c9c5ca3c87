package backend_test

import (
	"reflect"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
)

// Every test of this package also checks that no pass hides a pointer from the garbage collector.
func init() {
	borrow.Observe = func(element reflect.Type) {
		if holdsPointer(element) {
			panic(element.String() + " holds a pointer, so it cannot be borrowed from an arena")
		}
	}
}

func holdsPointer(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return holdsPointer(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if holdsPointer(field.Type) {
				return true
			}
		}
		return false
	}
	return t.Kind() > reflect.Complex128 // the last of the numbers
}
