package gcn

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// hookName is a hook's name, with the field of [isel.Hooks] that holds its kind.
type hookName struct{ field, name string }

func namesOf(hooks isel.Hooks) (names []hookName) {
	add := func(field string, keys []string) {
		for _, name := range keys {
			names = append(names, hookName{field, name})
		}
	}
	add("Predicates", slices.Sorted(maps.Keys(hooks.Predicates)))
	add("ComplexPatterns", slices.Sorted(maps.Keys(hooks.ComplexPatterns)))
	add("Transforms", slices.Sorted(maps.Keys(hooks.Transforms)))
	add("Conditions", slices.Sorted(maps.Keys(hooks.Conditions)))
	add("ImmediateChecks", slices.Sorted(maps.Keys(hooks.ImmediateChecks)))
	return names
}

// checkHookNames reports each of a user's hooks that would never be called: one that neither replaces
// a built-in hook nor has a record of its kind in the rules.
func checkHookNames(users isel.Hooks, builtin []isel.Hooks, t *table.Table) error {
	given := namesOf(users)
	if len(given) == 0 {
		return nil
	}
	var known []hookName
	for _, hooks := range builtin {
		known = append(known, namesOf(hooks)...)
	}
	fields := map[table.HookKind]string{
		table.PredicateHook: "Predicates", table.ComplexHook: "ComplexPatterns", table.TransformHook: "Transforms",
	}
	for _, hook := range t.Hooks {
		known = append(known, hookName{fields[hook.Kind], hook.Name})
	}
	for _, condition := range t.Conditions {
		if condition.Kind == table.AskHook {
			known = append(known, hookName{"Conditions", condition.Name})
		}
	}
	for _, field := range t.Fields {
		known = append(known, hookName{"ImmediateChecks", field.Check})
	}
	var misspelt []error
	for _, hook := range given {
		if !slices.Contains(known, hook) {
			misspelt = append(misspelt, fmt.Errorf("the config's Hooks.%s has %q, "+
				"but no rule uses a record of that name and kind, "+
				"so it would never be called", hook.field, hook.name))
		}
	}
	return errors.Join(misspelt...)
}
