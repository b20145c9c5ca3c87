package llvmtree

import "slices"

// Commuted returns the source, and then the trees that swapping the operands of its commutative nodes
// gives.
func (t *Tree) Commuted(source *Node) []*Node {
	const most = 256
	if source.Kind != Op || len(source.Children) == 0 {
		return []*Node{source}
	}
	forms := []*Node{source.with(nil)}
	for _, child := range source.Children {
		var longer []*Node
		for _, form := range t.Commuted(child) {
			for _, prefix := range forms[:min(len(forms), most-len(longer))] {
				longer = append(longer, prefix.with(append(slices.Clip(prefix.Children), form)))
			}
		}
		forms = longer
	}
	if !t.Commutes(source) {
		return forms
	}
	for _, form := range forms {
		children := slices.Clone(form.Children)
		children[0], children[1] = children[1], children[0]
		forms = append(forms, form.with(children))
	}
	return forms[:min(len(forms), most)]
}

// Commutes reports whether LLVM also tries an operation with its operands swapped. It does not if one is a constant.
func (t *Tree) Commutes(n *Node) bool {
	return t.Operations[n.Record].Commutative && len(n.Children) > 1 &&
		!slices.ContainsFunc(n.Children[:2], t.isConstant)
}

func (t *Tree) isConstant(n *Node) bool {
	return n.Kind == Int || n.Kind == Op && t.Operations[n.Record].Opcode == "ISD::Constant"
}
