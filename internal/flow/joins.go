package flow

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Joins works out what follows when the lanes of a wave take different ways at some branches: the
// blocks where they meet again, and the loops that they leave in different rounds.
//
// It works on levels. A level is the body of one loop, or the function outside all loops, with each
// inner loop drawn as one vertex, and with one vertex each for going round again and for leaving.
// A level has no cycles, so the ways from a branch are followed in order until only one is left.
//
// The answer errs only toward more joins. It does so in a loop that has several entries, and in a
// graph so tangled that the exact answer would take more than linear time.
type Joins[B ~int32] struct {
	// Blocks lists the joins in the order found: blocks that lanes reach together by different edges.
	Blocks []B
	// Loops lists the headers of the loops that lanes may leave in different rounds.
	Loops []B

	graph     *Graph[B]
	levels    Graph[vertex]
	vertices  []vertexState[B]
	loops     []loopState // by header
	frontiers lists[vertex]
	budget    int // the steps that are left

	// Working memory.
	frontierEdges []edge[vertex]
	splits        []vertex
	front         []int // the positions of the vertices that the ways have reached, latest first
	lastWay       way
}

// vertex is a vertex of the levels: the root, then the blocks, then three for each loop.
type vertex int32

// way names the lanes that came along one edge out of a branch, or that met at one join.
type way int32

type vertexKind uint8

const (
	plainBlock vertexKind = iota
	wholeLoop
	nextRound
	loopExit
)

type vertexState[B ~int32] struct {
	kind         vertexKind
	block        B // for a loop, its header
	way          way
	lastFrontier vertex // the latest vertex that was added to its frontier
	split, join  bool
}

type loopState struct {
	whole                    vertex // nextRound and loopExit follow it
	sideEntered, isScrambled bool
}

const (
	root         vertex = 0
	leastSteps          = 1 << 12
	stepsPerEdge        = 64
)

func blockVertex[B ~int32](b B) vertex { return vertex(b) + 1 }

func (j *Joins[B]) loopVertex(header B, kind vertexKind) vertex {
	return j.loops[header].whole + vertex(kind-wholeLoop)
}

// Reset starts afresh on an analyzed graph, none of whose branches parts the lanes yet.
func (j *Joins[B]) Reset(g *Graph[B]) {
	j.graph, j.Blocks, j.Loops, j.lastWay = g, j.Blocks[:0], j.Loops[:0], 0
	j.budget = leastSteps + stepsPerEdge*len(g.edges)
	j.addVertices()
	j.levels.Reset(len(j.vertices))
	j.levels.AddEdge(root, j.entered(0, None))
	for _, b := range g.Order() {
		if g.Loop(b) == b {
			j.levels.AddEdge(root, blockVertex(b))
			j.levels.AddEdge(root, j.loopVertex(b, loopExit)) // so that it is in its sources' frontiers
		}
		for _, to := range g.Successors(b) {
			j.addEdge(b, to)
		}
	}
	j.levels.Analyze()
	j.findFrontiers()
}

func (j *Joins[B]) addVertices() {
	g := j.graph
	j.vertices = append(reuse.WithRoom(j.vertices[:0], 1+g.Len()), vertexState[B]{block: None})
	for b := range B(g.Len()) {
		j.vertices = append(j.vertices, vertexState[B]{block: b})
	}
	j.loops = reuse.Resized(j.loops, g.Len())
	for _, b := range g.Order() {
		if g.Loop(b) != b {
			continue
		}
		j.loops[b] = loopState{whole: vertex(len(j.vertices))}
		for kind := wholeLoop; kind <= loopExit; kind++ {
			j.vertices = append(j.vertices, vertexState[B]{kind: kind, block: b})
		}
	}
}

func (j *Joins[B]) step() (allowed bool) {
	j.budget--
	return j.budget > 0
}

// addEdge draws an edge of the graph on each level that it touches.
func (j *Joins[B]) addEdge(from, to B) {
	g := j.graph
	source, level := blockVertex(from), g.Loop(from)
	for level != None && !g.InLoop(to, level) {
		if !j.step() {
			return
		}
		j.levels.AddEdge(source, j.loopVertex(level, loopExit))
		source, level = j.loopVertex(level, wholeLoop), g.OuterLoop(level)
	}
	if to == level {
		j.levels.AddEdge(source, j.loopVertex(level, nextRound))
	} else {
		j.levels.AddEdge(source, j.entered(to, level))
	}
}

// entered returns the vertex that holds a block on a level around it.
func (j *Joins[B]) entered(b, level B) vertex {
	v := blockVertex(b)
	for loop := j.graph.Loop(b); loop != level && j.step(); loop = j.graph.OuterLoop(loop) {
		v = j.loopVertex(loop, wholeLoop)
		if loop != b {
			j.loops[loop].sideEntered = true
		}
	}
	return v
}

// findFrontiers lists, for each vertex, where the edges lead that leave what it dominates. Lanes
// that reach a vertex can meet others only there, so all that lies between can be skipped.
func (j *Joins[B]) findFrontiers() {
	levels := &j.levels
	j.frontierEdges = j.frontierEdges[:0]
	for _, to := range levels.Order() {
		for _, v := range levels.Predecessors(to) {
			for ; v > root && v != levels.Dominator(to) && j.vertices[v].lastFrontier != to; v = levels.Dominator(v) {
				if !j.step() {
					return
				}
				j.vertices[v].lastFrontier = to
				j.frontierEdges = append(j.frontierEdges, edge[vertex]{v, to})
			}
		}
	}
	j.frontiers.group(levels.Len(), j.frontierEdges, false)
}

// Split says that lanes may take different ways at the end of a block, and adds what follows from
// that to Blocks and Loops.
func (j *Joins[B]) Split(b B) {
	if !j.graph.Reachable(b) {
		return
	}
	j.split(blockVertex(b))
	for len(j.splits) > 0 {
		v := j.splits[len(j.splits)-1]
		j.splits = j.splits[:len(j.splits)-1]
		if level := j.levelOf(v); level != None && j.loops[level].sideEntered {
			j.scramble(level)
		} else {
			j.follow(v)
		}
		if j.budget <= 0 {
			j.giveUp()
		}
	}
}

func (j *Joins[B]) levelOf(v vertex) B {
	state := &j.vertices[v]
	if state.kind == wholeLoop {
		return j.graph.OuterLoop(state.block)
	}
	return j.graph.Loop(state.block)
}

// split notes that lanes part at a vertex. For a loop, they take its exits at different times.
func (j *Joins[B]) split(v vertex) {
	state := &j.vertices[v]
	if state.split {
		return
	}
	state.split, j.splits = true, append(j.splits, v)
	if state.kind == wholeLoop {
		j.Loops = append(j.Loops, state.block)
	}
}

func (j *Joins[B]) join(b B) {
	if state := &j.vertices[blockVertex(b)]; !state.join {
		state.join, j.Blocks = true, append(j.Blocks, b)
	}
}

func (j *Joins[B]) newWay() way {
	j.lastWay++
	return j.lastWay
}

// follow follows the ways out of a vertex until they have become one, or the budget is spent.
func (j *Joins[B]) follow(from vertex) {
	first := j.lastWay + 1
	j.front = j.front[:0]
	for _, to := range j.levels.Successors(from) {
		j.arrive(to, j.newWay(), first)
	}
	for len(j.front) > 1 && j.budget > 0 {
		v := j.levels.Order()[j.front[len(j.front)-1]]
		j.front = j.front[:len(j.front)-1]
		for _, to := range j.frontiers.of(v) {
			j.arrive(to, j.vertices[v].way, first)
		}
	}
}

// arrive brings a way to a vertex. Ways before first are left over from other branches.
func (j *Joins[B]) arrive(v vertex, by, first way) {
	j.budget--
	switch state := &j.vertices[v]; {
	case state.kind == loopExit:
		j.split(j.loopVertex(state.block, wholeLoop))
	case state.way < first:
		state.way = by
		position := j.levels.Position(v)
		at, _ := slices.BinarySearchFunc(j.front, position, func(a, b int) int { return b - a })
		j.front = slices.Insert(j.front, at, position)
	case state.way == by:
	case state.kind == wholeLoop && j.loops[state.block].sideEntered:
		state.way = j.newWay()
		j.scramble(state.block)
	default:
		state.way = j.newWay()
		j.join(state.block)
	}
}

// scramble deals with lanes that are apart in a loop with several entries, which has no one place
// where a round begins. They may meet anywhere in it, each in a round of its own.
func (j *Joins[B]) scramble(header B) {
	g := j.graph
	if j.loops[header].isScrambled || j.budget <= 0 {
		return
	}
	searched := g.blocks[header].searched
	j.budget -= int(searched.size)
	for _, b := range g.preorder[searched.first:][:searched.size] {
		if g.InLoop(b, header) {
			j.assumeWorst(b)
		}
	}
}

func (j *Joins[B]) assumeWorst(b B) {
	j.join(b)
	j.vertices[blockVertex(b)].split = true
	if j.graph.Loop(b) == b {
		j.loops[b].isScrambled = true
		j.split(j.loopVertex(b, wholeLoop))
	}
}

func (j *Joins[B]) giveUp() {
	for _, b := range j.graph.Order() {
		j.assumeWorst(b)
	}
	j.splits = j.splits[:0]
}
