package driver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"
	"time"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// Worker is the memory that one goroutine reuses from function to function.
type Worker struct {
	*Session
	Func     dag.Function  // the function being worked on
	Selector *gcn.Selector // for its target
	Code     isel.Function // what Select made of it

	parser *dag.Parser
	target dag.Target // of the last function, which Selector serves
	clock  clock
	nodes  int
}

// Select selects the current function into w.Code.
func (w *Worker) Select() error {
	err := w.Selector.SelectInto(&w.Func, &w.Code)
	w.clock.charge(selecting)
	return err
}

// Result is what a task made of some consecutive functions.
type Result struct {
	Text         []byte
	Declarations []gcn.Declaration
	Compiled     []*gcn.Compiled
	diagnostics  bytes.Buffer
	failed       bool
}

func (r *Result) reset() {
	r.Text, r.Declarations, r.Compiled, r.failed = r.Text[:0], r.Declarations[:0], r.Compiled[:0], false
	r.diagnostics.Reset()
}

// Task appends what it makes of a worker's current function to a result. If it fails, the other
// functions are still worked on.
type Task func(w *Worker, result *Result) error

// batch is a run of functions that is worth handing to another goroutine.
type batch struct {
	text   []byte // of all the chunks
	chunks []dag.Chunk
	errors []error // for each chunk, why it could not be read
	result Result
	done   chan struct{}
}

// parallelBytes is the size of a batch for another goroutine. One job has one function in a batch, so that its
// text and its code stay in the processor's cache.
const parallelBytes = 64 << 10

// These save a lone batch and a worker's function from growing, which copies. What is never used costs nothing.
const roomForText, roomForNodes = 1 << 20, 8 << 10

// Stream runs a task on every function of the files, and passes the results to consume in input
// order. It stops at consume's first error. If any function failed it returns [ErrReported].
func (s *Session) Stream(paths []string, task Task, consume func(*Result) error) (Stats, error) {
	r := &run{Session: s, task: task, consume: consume, progress: newProgress(s.Stderr)}
	defer r.progress.clear()
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	if s.Jobs > 1 {
		r.inParallel(paths)
	} else {
		w, b := r.newWorker(), &batch{text: make([]byte, 0, roomForText)}
		b.result.Text = make([]byte, 0, roomForText)
		for range r.batches(paths, 1, func() *batch { return b }) {
			r.work(w, b)
			if r.finish(b); r.err != nil {
				break
			}
			w.clock.charge(printing)
		}
	}
	if r.err == nil && r.failed {
		r.err = ErrReported
	}
	return r.stats(), r.err
}

type run struct {
	*Session
	task     Task
	consume  func(*Result) error
	workers  []*Worker
	progress *progress
	failed   bool
	err      error
}

func (r *run) newWorker() *Worker {
	w := &Worker{Session: r.Session, parser: dag.NewParser(r.Rules.Ops()), clock: clock{last: time.Now()}}
	w.Func.Grow(roomForNodes)
	w.Func.Origins = make([]dag.Origin, 0, roomForNodes)
	r.workers = append(r.workers, w)
	return w
}

// inParallel keeps a fixed number of batches in flight, which bounds memory.
func (r *run) inParallel(paths []string) {
	inFlight := 4 * r.Jobs
	free, todo, ordered := make(chan *batch, inFlight), make(chan *batch, inFlight), make(chan *batch, inFlight)
	stop := make(chan struct{})
	for range inFlight {
		free <- &batch{done: make(chan struct{}, 1)}
	}
	var workers sync.WaitGroup
	for range r.Jobs {
		w := r.newWorker()
		workers.Go(func() {
			for b := range todo {
				w.clock.last = time.Now()
				r.work(w, b)
				b.done <- struct{}{}
			}
		})
	}
	go func() {
		defer close(ordered)
		defer close(todo)
		for b := range r.batches(paths, parallelBytes, func() *batch { return <-free }) {
			select {
			case <-stop:
				return
			default:
				todo <- b
				ordered <- b
			}
		}
	}()
	for b := range ordered {
		<-b.done
		if r.err == nil {
			if r.finish(b); r.err != nil {
				close(stop)
			}
		}
		free <- b
	}
	workers.Wait()
}

// batches cuts the files into batches of at least a size, each in memory that it gets from next.
func (r *run) batches(paths []string, size int, next func() *batch) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		for _, path := range paths {
			file, name, err := r.openDAG(path)
			if err != nil {
				b := next()
				b.errors = append(b.errors[:0], err)
				if !yield(b) {
					return
				}
				continue
			}
			scanner, more, wanted := dag.NewScanner(name, file, r.Rules.Ops()), true, true
			for more && wanted {
				b := next()
				more = b.fill(scanner, size)
				wanted = yield(b)
			}
			_ = file.Close() // it was only read
			if !wanted {
				return
			}
		}
	}
}

func (r *run) openDAG(path string) (io.ReadCloser, string, error) {
	if err := r.refuseIR(path); err != nil {
		return nil, path, err
	}
	return r.OpenInput(path)
}

func (b *batch) fill(scanner *dag.Scanner, wanted int) (more bool) {
	defer func() { clear(b.chunks[len(b.errors):]) }() // an idle one must not keep an old module alive
	b.text, b.errors = b.text[:0], b.errors[:0]
	for size := 0; size < wanted; {
		if len(b.errors) >= len(b.chunks) {
			b.chunks = append(b.chunks, dag.Chunk{})
		}
		chunk := &b.chunks[len(b.errors)]
		var err error
		if b.text, err = scanner.AppendNext(b.text, chunk); errors.Is(err, io.EOF) {
			return false
		}
		b.errors = append(b.errors, err)
		size += max(chunk.Len(), 1<<8)
	}
	return true
}

func (r *run) work(w *Worker, b *batch) {
	result := &b.result
	result.reset()
	for i, err := range b.errors {
		if err == nil {
			err = w.parse(&b.chunks[i], result)
		}
		if err == nil {
			err = r.task(w, result)
			w.clock.charge(printing)
		}
		if result.failed = result.failed || err != nil; err != nil && !errors.Is(err, ErrReported) {
			fmt.Fprintln(&result.diagnostics, err)
		}
	}
}

func (w *Worker) parse(chunk *dag.Chunk, result *Result) (err error) {
	if err = w.parser.Parse(chunk, &w.Func); err != nil {
		return err
	}
	for _, warning := range w.Func.Warnings {
		fmt.Fprintln(&result.diagnostics, warning.Warning())
	}
	w.nodes += countInner(&w.Func)
	w.clock.charge(parsing)
	if w.Selector == nil || w.Func.Target != w.target {
		w.target = w.Func.Target
		w.Selector, err = w.SelectorFor(&w.Func)
		w.clock.charge(loading)
	}
	return err
}

func (r *run) finish(b *batch) {
	if b.result.diagnostics.Len() > 0 {
		r.progress.clear()
		_, _ = r.Stderr.Write(b.result.diagnostics.Bytes()) // there is nowhere left to report a failure
	}
	r.failed = r.failed || b.result.failed
	r.err = r.consume(&b.result)
	r.progress.add(len(b.errors))
}
