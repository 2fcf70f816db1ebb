package batch

import (
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/kernel"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// inputs are what a run gives a kernel program, and takes from it. Words are named by their
// scalar register, and references by their place in the run's refs.
type inputs struct {
	constants []presetWord
	// setup computes the uniform values, in order.
	setup    []setupStep
	refs     []*node
	required []int // the words that must be true
	sameAs   []int // the references that must be the loop's world

	columns []columnInput
	written []int // those of them that it changes
	sets    []int // the components whose presence is tested
	seed    int   // the word for the page's random seed, or -1
	jobs    []*job
}

type presetWord struct {
	at   int
	word uint64
}

// columnInput is a word of a component, or the lanes' random seeds if that is -1.
type columnInput struct{ component, word int }

// setupStep computes one uniform node into dst.
type setupStep struct {
	kind            kind
	op              kernel.Op
	dst, x, y, test int
	fetch           *fetch
}

// compiledFetch is a fetch as the scalar evaluator runs it.
type compiledFetch struct {
	run rt.Word
	at  rt.Slot
}

// requirements emits what a run checks or keeps, apart from what the instructions read.
func (e *emitter) requirements() {
	for _, f := range e.fetches {
		if f.mayFault() {
			e.runFetch(f)
		}
	}
	for _, n := range e.needs {
		e.required = append(e.required, e.word(n))
	}
	for _, n := range e.worlds {
		e.sameAs = append(e.sameAs, e.ref(n))
	}
	for _, sum := range e.totals {
		sum.now = e.word(sum.register)
		if sum.kind == wordPart {
			sum.start = e.word(e.intern(node{kind: wordPart, x: sum.of.node, index: sum.index}))
		}
	}
	if e.counted != nil {
		e.counted.now = e.word(e.counted.register)
	}
}

func (f *fetch) mayFault() bool {
	switch e := f.expr.(type) {
	case *ir.Const, *ir.MakeVec, *ir.MakeMap:
		return false
	case *ir.Local:
		return e.Var.Mode == ir.Inout
	default:
		return !f.covered
	}
}

func (e *emitter) word(n *node) int {
	if n == nil {
		return 0
	}
	return int(e.register(n).Index)
}

func (e *emitter) runFetch(f *fetch) {
	if !f.runs {
		f.runs = true
		test := e.word(f.node.mask)
		e.setup = append(e.setup, setupStep{kind: fetched, fetch: f, test: test})
	}
}

// scalar arranges for the word at dst to hold n.
func (e *emitter) scalar(n *node, dst int) {
	step := setupStep{kind: n.kind, op: n.op, dst: dst}
	switch n.kind {
	case constant:
		e.constants = append(e.constants, presetWord{dst, n.word})
		return
	case pageSeed:
		e.seed = dst
		return
	case uniformOp:
		step.x, step.y, step.test = e.word(n.x), e.word(n.y), e.word(n.mask)
	case wordPart:
		e.runFetch(n.x.fetch)
		step.fetch, step.x = n.x.fetch, n.index
	case vecLength:
		step.x = e.ref(n.x)
	default:
		return
	}
	e.setup = append(e.setup, step)
}

func (e *emitter) ref(n *node) int {
	count := len(e.refs)
	at := number(&e.refs, n)
	if at == count {
		e.runFetch(n.x.fetch)
		test := e.word(n.x.mask)
		e.setup = append(e.setup, setupStep{kind: refPart, dst: at, fetch: n.x.fetch, x: n.index, test: test})
	}
	return at
}

func (e *emitter) addJob(j *job) int {
	j.paths = [2]path{e.path(j.ref), e.path(j.other)}
	e.jobs = append(e.jobs, j)
	return len(e.jobs) - 1
}

func (e *emitter) path(ref *node) path {
	switch {
	case ref == nil:
		return path{}
	case ref.kind == refPart:
		return path{component: -1, start: e.ref(ref)}
	case ref.kind == refColumn:
		return path{component: ref.component.index, start: ref.index}
	default:
		p := e.path(ref.x)
		p.hops = append(p.hops, hop{ref.element, ref.index})
		return p
	}
}
