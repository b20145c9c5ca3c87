package workbench

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

// GraphFormat is a way to write a picture.
type GraphFormat string

// The formats of a picture.
const (
	DOT GraphFormat = "dot"
	SVG GraphFormat = "svg"
)

// GraphOptions are the options of the graph command.
type GraphOptions struct {
	Scope
	Format GraphFormat // if empty, that of Output's extension
	Output string
}

// CheckOutput refuses a file whose name promises a format that would not be written.
func (g GraphOptions) CheckOutput() error {
	if extension := strings.ToLower(filepath.Ext(g.Output)); g.Format == "" &&
		slices.Contains([]string{".png", ".pdf", ".jpg", ".jpeg"}, extension) {
		return fmt.Errorf("graph writes DOT or SVG; for %s, pipe it through dot -T%s", g.Output, extension[1:])
	}
	return nil
}

// maxDrawnNodes bounds what is given to Graphviz, whose time grows much faster than its input.
const maxDrawnNodes = 1000

// Graph draws the files' DAGs with their nodes grouped by rule. It draws a function that cannot be
// selected too, and then fails with that function's error.
func Graph(options driver.Options, graphing GraphOptions, paths []string) error {
	options.Jobs = 1
	s, err := driver.Open(options)
	if err != nil {
		return err
	}
	var p picture
	p.out.WriteString(graphHeader)
	_, failure := s.Stream(paths, func(w *driver.Worker, _ *driver.Result) error {
		f, err := w.Selector.Lower(&w.Func)
		if err != nil {
			return err
		}
		blocks := graphing.blocks(f)
		if len(blocks) == 0 {
			return nil
		}
		trace, err := w.Selector.Trace(f)
		if trace != nil {
			p.function(f, trace, blocks)
		}
		return err
	}, func(*driver.Result) error { return nil })
	if p.nodes == 0 {
		return cmp.Or(failure, graphing.missing(""))
	}
	p.out.WriteString("}\n")
	return s.WriteOutput(graphing.Output, func(out io.Writer) error {
		if graphing.Format == SVG || graphing.Format == "" && strings.EqualFold(filepath.Ext(graphing.Output), ".svg") {
			return cmp.Or(p.render(out), failure)
		}
		_, err := p.out.WriteTo(out)
		return cmp.Or(err, failure)
	})
}

func (p *picture) render(out io.Writer) error {
	if p.nodes > maxDrawnNodes {
		return fmt.Errorf("%d nodes are too many for an SVG (limit: %d); narrow it with --function and --block, or "+
			"use --emit dot", p.nodes, maxDrawnNodes)
	}
	var complaints strings.Builder
	dot := exec.Command("dot", "-Tsvg")
	dot.Stdin, dot.Stdout, dot.Stderr = &p.out, out, &complaints
	switch err := dot.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("SVG needs Graphviz's dot, which is not on the PATH; install Graphviz, or use --emit dot")
	case err != nil:
		return fmt.Errorf("the dot of Graphviz failed: %w: %s", err, strings.TrimSpace(complaints.String()))
	}
	return nil
}

// The palette. Edges differ in their line too, so that they can be told apart without colour.
const (
	groupFill     = "#f1f6ef"
	groupColor    = "#7fa876"
	failedFill    = "#fdecec"
	divergentFill = "#fde3c0"
	uniformFill   = "#d6e8fb"
	orderFill     = "#ffffff"
	valueColor    = "#3f4a56"
	chainColor    = "#2b6cb0"
	glueColor     = "#a3309c"
	faintColor    = "#66717d"
	failedColor   = "#c62828"
)

const graphHeader = `digraph dag {
  graph [fontname="Helvetica", fontsize=11, bgcolor="white", pad=0.2, nodesep=0.3, ranksep=0.65, ` +
	`newrank=true, compound=true, labelloc=b, label=<<table border="0" cellspacing="8" cellpadding="3"><tr>` +
	`<td bgcolor="` + divergentFill + `">divergent</td><td bgcolor="` + uniformFill + `">uniform</td>` +
	`<td><font color="` + valueColor + `">value (solid)</font></td>` +
	`<td><font color="` + chainColor + `">chain (dashed)</font></td>` +
	`<td><font color="` + glueColor + `">glue (bold)</font></td>` +
	`<td bgcolor="` + groupFill + `" border="1" color="` + groupColor + `">one rule</td></tr></table>>];
  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", color="#8a949e", ` +
	`margin="0.1,0.04", height=0.3];
  edge [fontname="Helvetica", fontsize=9, arrowsize=0.7, color="` + valueColor + `", fontcolor="` + faintColor + `"];
`

// picture is a DOT graph being written.
type picture struct {
	out   bytes.Buffer
	nodes int

	// Of the current function:
	f     *dag.Function
	trace *isel.Trace
	code  map[dag.NodeID][]isel.Instruction
	base  int // added to its node ids, to make them unique in the picture
}

func (p *picture) function(f *dag.Function, trace *isel.Trace, blocks []*dag.Block) {
	p.f, p.trace, p.code = f, trace, instructionsByNode(trace)
	for _, b := range blocks {
		title := blockTitle(f, b)
		if title != "" && b.First < b.End {
			fmt.Fprintf(&p.out, "  subgraph cluster_block%d {\n  graph [label=<<b>%s</b>>, labelloc=t, "+
				"labeljust=l, style=rounded, color=\"#c3cad1\"];\n",
				p.base+int(b.First), escape(title))
			p.block(b)
			p.out.WriteString("  }\n")
		} else {
			p.block(b)
		}
	}
	p.base += f.Len()
}

func (p *picture) block(b *dag.Block) {
	// A node that several rules fold is drawn in the first one's group.
	folds := map[dag.NodeID][]dag.NodeID{}
	for id := b.First; id < b.End; id++ {
		switch node := &p.trace.Nodes[id]; {
		case p.f.Node(id).Op.IsLeaf():
		case len(node.Choices) > 0:
			p.group(id, folds[id])
		case len(node.FoldedInto) > 0:
			folds[node.FoldedInto[0]] = append(folds[node.FoldedInto[0]], id)
		default:
			p.node(id, "  ")
		}
	}
	for id := b.First; id < b.End; id++ {
		if !p.f.Node(id).Op.IsLeaf() {
			p.edges(id)
		}
	}
}

// group draws a root with the nodes that its rule folds, above the instructions that they became.
func (p *picture) group(root dag.NodeID, folded []dag.NodeID) {
	const mostLines, widest = 6, 120
	node, fill, border := &p.trace.Nodes[root], groupFill, groupColor
	var lines []string
	if err := failureOf(node); err != nil {
		fill, border = failedFill, failedColor
		lines = []string{"<b>cannot be selected</b>", small(shorten(err.Cause, widest))}
	} else {
		names := opcodes(p.code[root])
		if len(names) > mostLines {
			names = append(names[:mostLines-1], fmt.Sprint("and ", len(names)-mostLines+1, " more"))
		}
		for _, name := range names {
			lines = append(lines, "<b>"+escape(name)+"</b>")
		}
		rule := node.Choices[0].Rule
		if len(names) == 0 && !p.trace.Stopped {
			lines = append(lines, "no instruction")
		}
		origin := path.Base(rule.File)
		if !isBuiltinFile(rule.File) { // users cannot open those
			origin += fmt.Sprint(":", rule.Line)
		}
		if !slices.Contains(names, rule.Name) {
			origin = rule.Name + " in " + origin
		}
		lines = append(lines, small(origin))
	}
	fmt.Fprintf(&p.out, "  subgraph cluster_rule%d {\n    graph [label=%s, labelloc=b, labeljust=c, fontsize=10, "+
		"style=\"rounded,filled\", fillcolor=%q, color=%q];\n",
		p.base+int(root), stack(lines), fill, border)
	for _, id := range append(folded, root) {
		p.node(id, "    ")
	}
	p.out.WriteString("  }\n")
}

// node draws a node. Its leaves are written inside it, among the names of its other operands.
func (p *picture) node(id dag.NodeID, indent string) {
	const widest = 48
	n, fill := p.f.Node(id), uniformFill
	if n.Divergent() {
		fill = divergentFill
	} else if !n.Types[0].IsValue() {
		fill = orderFill
	}
	title := fmt.Sprintf(`<font color="%s">%s</font>  <b>%s</b>`, faintColor, escape(p.f.NodeName(id)),
		escape(p.f.OpName(n.Op)))
	if n.Types[0].IsValue() {
		title += "  " + n.Types[0].String()
	}
	lines := []string{title}
	var operands []string
	for _, v := range p.f.Operands(n) {
		if def := p.f.Def(v); def.Op.IsLeaf() || p.f.Type(v).IsValue() {
			operands = append(operands, p.operandText(v))
		}
	}
	if len(operands) > 0 {
		lines = append(lines, small(shorten(strings.Join(operands, ", "), widest)))
	}
	if m := p.f.MemOperand(n); m != nil {
		lines = append(lines, small(fmt.Sprintf("%d bits in address space %d", m.Bits, m.Space)))
	}
	others := p.trace.Nodes[id].FoldedInto
	if len(others) > 0 && len(p.trace.Nodes[id].Choices) == 0 {
		others = others[1:]
	}
	if len(others) > 0 {
		lines = append(lines, small("also folded into "+nodeNames(p.f, others)))
	}
	fmt.Fprintf(&p.out, "%sn%d [label=%s, fillcolor=%q];\n", indent, p.base+int(id), stack(lines), fill)
	p.nodes++
}

func (p *picture) operandText(v dag.Value) string {
	switch n, name := p.f.Def(v), p.f.NodeName(v.Node()); {
	case n.Op == dag.Constant || n.Op == dag.TargetConstant:
		return fmt.Sprint(n.Bits())
	case n.Op == dag.Register:
		return name[strings.LastIndexByte(name, ' ')+1:]
	case n.Op.IsUndef():
		return p.f.OpName(n.Op)
	case v.Result() > 0:
		return fmt.Sprint(name, ":", v.Result())
	default:
		return name
	}
}

// edges draws the edges into a node, so that values and time flow down the page.
func (p *picture) edges(id dag.NodeID) {
	for _, v := range p.f.Operands(p.f.Node(id)) {
		if p.f.Def(v).Op.IsLeaf() {
			continue
		}
		var attributes []string
		switch p.f.Type(v) {
		case dag.Chain:
			attributes = append(attributes, "style=dashed", `color="`+chainColor+`"`)
		case dag.Glue:
			attributes = append(attributes, "penwidth=2.4", `color="`+glueColor+`"`)
		}
		from := p.base + int(v.Node())
		if len(p.trace.Nodes[v.Node()].Choices) > 0 {
			// It starts under the group's instructions, and so does not cross their names.
			attributes = append(attributes, fmt.Sprint("ltail=cluster_rule", from))
		}
		fmt.Fprintf(&p.out, "  n%d -> n%d [%s];\n", from, p.base+int(id), strings.Join(attributes, ", "))
	}
}

// stack makes a label of lines.
func stack(lines []string) string {
	return `<<table border="0" cellspacing="0" cellpadding="1"><tr><td>` + strings.Join(lines, "</td></tr><tr><td>") +
		"</td></tr></table>>"
}

func small(text string) string {
	return `<font point-size="9" color="` + faintColor + `">` + escape(text) + "</font>"
}

// escape makes text stay text in an HTML-like label, where Graphviz also expands \N and the like.
func escape(text string) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	return strings.ReplaceAll(html.EscapeString(text), `\`, `\\`)
}

func shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "..."
}
