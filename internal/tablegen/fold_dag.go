package tablegen

import (
	"cmp"
	"slices"
)

// mapDag applies f to the operator and the leaves of a dag and those inside it.
func (ev *evaluator) mapDag(dag *Dag, f func(Value) Value) Value {
	op := f(dag.Op)
	args, changed := mapValues(dag.Args, func(arg Value) Value {
		if inner, ok := arg.(*Dag); ok {
			return ev.mapDag(inner, f)
		}
		return f(arg)
	})
	if !changed && op == dag.Op {
		return dag
	}
	return ev.newDag(op, dag.OpName, args, dag.names)
}

// foldNewDag folds !dag. Either list may be ?, for all unset or all unnamed.
func (ev *evaluator) foldNewDag(op *operator, dagOp, argList, nameList Value) Value {
	args, hasArgs := argList.(*List)
	names, hasNames := nameList.(*List)
	switch {
	case hasArgs && hasNames:
		if len(args.Elems) != len(names.Elems) {
			return nil
		}
	case hasArgs && isUnset(nameList):
		return ev.newDag(dagOp, "", args.Elems, make([]string, len(args.Elems)))
	case hasNames && isUnset(argList):
		args = &List{Elems: slices.Repeat([]Value{Unset{}}, len(names.Elems))}
	default:
		return nil
	}
	ev.reserveList(op.at, uint64(len(names.Elems)))
	texts := make([]string, len(names.Elems))
	for i, name := range names.Elems {
		var known bool
		if texts[i], known = dagNameOf(name); !known {
			return nil
		}
	}
	return ev.newDag(dagOp, "", args.Elems, texts)
}

func dagNameOf(v Value) (name string, known bool) {
	if name, known = textOf(v); known {
		return cmp.Or(name, blankName), true
	}
	return "", isUnset(v)
}

func dagNameValue(name string) Value {
	if name == "" {
		return Unset{}
	}
	return String(spelledName(name))
}

// foldDag folds the operators whose first operand is a dag.
func (ev *evaluator) foldDag(op *operator, dag *Dag, y, z Value) Value {
	switch op.code {
	case opCon:
		if other, known := y.(*Dag); known {
			return ev.concatDags(op, dag, other)
		}
	case opGetDagOp:
		if !dag.Op.typeOf().isA(op.typ) {
			ev.failf(op.at, "!getdagop expected type '%s', found %s", op.typ, describe(dag.Op))
		}
		return dag.Op
	case opGetDagOpName:
		return dagNameValue(dag.OpName)
	case opSetDagOp:
		if def, known := y.(*Record); known {
			return ev.newDag(def, "", dag.Args, dag.names)
		}
	case opSetDagOpName:
		if name, known := textOf(y); known {
			return ev.newDag(dag.Op, name, dag.Args, dag.names)
		}
	default:
		if i, known := ev.argumentIndex(op, dag, y); known {
			return ev.foldDagArgument(op, dag, i, z)
		}
	}
	return nil
}

func (ev *evaluator) foldDagArgument(op *operator, dag *Dag, i int, replacement Value) Value {
	args, names := dag.Args, dag.names
	switch op.code {
	case opGetDagName:
		return dagNameValue(names[i])
	case opGetDagArg:
		if !args[i].typeOf().convertsTo(op.typ) {
			return Unset{}
		}
		return args[i]
	case opSetDagArg:
		args = slices.Clone(args)
		args[i] = replacement
	case opSetDagName:
		name, known := dagNameOf(replacement)
		if !known {
			return nil
		}
		names = slices.Clone(names)
		names[i] = name
	}
	return ev.newDag(dag.Op, dag.OpName, args, names)
}

// argumentIndex finds the argument that key, a position or a name, stands for.
func (ev *evaluator) argumentIndex(op *operator, dag *Dag, key Value) (i int, known bool) {
	if n, ok := key.(Int); ok {
		if n < 0 || n >= Int(len(dag.Args)) {
			ev.failf(op.at, "%s: index %d is outside a dag of %d arguments", op.code, n, len(dag.Args))
		}
		return int(n), true
	}
	name, known := textOf(key)
	if !known {
		return 0, false
	}
	ev.spend(len(dag.names))
	i = slices.Index(dag.names, cmp.Or(name, blankName))
	if i < 0 {
		ev.failf(op.at, "%s: %s has no argument named '%s'", op.code, brief(dag), abbreviate(name))
	}
	return i, true
}

func (ev *evaluator) concatDags(op *operator, a, b *Dag) Value {
	dagOp := Value(Unset{})
	for _, dag := range []*Dag{a, b} {
		if _, isDef := dag.Op.(*Record); !isDef && !isUnset(dag.Op) {
			return nil
		}
		if isUnset(dagOp) {
			dagOp = dag.Op
		} else if !isUnset(dag.Op) && dag.Op != dagOp {
			ev.failf(op.at, "!con needs dags with one operator, not '%s' and '%s'", brief(a), brief(b))
		}
	}
	ev.reserveList(op.at, uint64(len(a.Args)+len(b.Args)))
	return ev.newDag(dagOp, cmp.Or(a.OpName, b.OpName), slices.Concat(a.Args, b.Args), slices.Concat(a.names, b.names))
}
