package batch

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/eval"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/kernel"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// Options say how loops are run.
type Options struct {
	// Portable uses the kernels that are written in Go, whatever the CPU.
	Portable bool
}

// Hook returns the value for eval.Config.Loop.
func Hook(options Options) func(*eval.Loop) eval.Pages {
	backend := kernel.Fastest
	if options.Portable {
		backend = kernel.Portable
	}
	// The loops of a function are offered one after another, so one survey serves them all.
	var latest atomic.Pointer[outside]
	var backwards atomic.Bool
	return func(l *eval.Loop) eval.Pages {
		out := latest.Load()
		if out == nil || out.fn != l.Func {
			out = survey(l.Func)
			latest.Store(out)
		}
		t, _ := translate(l.Each, out, l.Machine.Limits.Steps > 0)
		if t == nil {
			return nil
		}
		p := newPlan(l, t, backend)
		if len(t.bails)+len(t.totals) == 0 && !t.metered {
			p.backwards = &backwards
		}
		return p.pages
	}
}

// Verdicts returns a function that says whether a loop of p is batched. If it is not, the function
// gives the reason and the form that is its cause. Nothing runs.
func Verdicts(p *ir.Program) func(*ir.Each) (batched bool, reason string, at diag.Span) {
	around := map[*ir.Each]*outside{}
	for _, fn := range p.Funcs {
		if fn.Body == nil {
			continue
		}
		out := survey(fn)
		for _, each := range out.loops {
			around[each] = out
		}
	}
	return func(each *ir.Each) (bool, string, diag.Span) {
		if _, why := translate(each, around[each], false); why != nil {
			return false, why.reason, why.at
		}
		return true, "", each.Span()
	}
}

// plan is a loop that is ready to run. Its runners hold all that changes.
type plan struct {
	inputs
	loop *eval.Loop
	code *kernel.Code

	components    []core.ID
	reads, writes []core.ID // what the guard must allow
	totals        []*total
	counted       *total
	maxSteps      int64 // of one entity, when steps are counted
	// isSlow says that a whole page might take too long between polls.
	isSlow bool
	// isStable says that no scalar turn can change a uniform value.
	isStable bool
	// backwards is nil unless the pages may be run in any order. The loops that share it take turns
	// to run them backwards, so that each starts with what the last one left in the cache.
	backwards *atomic.Bool

	idle  atomic.Pointer[runner]
	spare sync.Pool // for when the loop is running more than once
}

// slowProgram is the length from which a program polls after every 64 lanes.
const slowProgram = 256

func newPlan(l *eval.Loop, t *translator, backend kernel.Backend) *plan {
	s := newSchedule(t)
	program, in := emit(s)
	l.Tail = s.rest
	p := &plan{
		inputs: *in, loop: l, code: kernel.Compile(program, backend), totals: t.totals, counted: s.counted,
		maxSteps: int64(t.stepsWritten) * int64(1+program.Fuel),
		isSlow:   t.hasLoop || len(program.Code) > slowProgram,
		isStable: t.isStable(),
	}
	for _, f := range t.fetches {
		if f.runs {
			f.compiled.run, f.compiled.at = l.Outer(f.expr)
		}
	}
	for _, j := range in.jobs {
		if j.key != nil {
			j.id = l.Machine.KeyID(j.key)
		}
	}
	for _, sum := range t.totals {
		sum.place = l.Place(sum.of.part(sum.kind, sum.index))
		if key := sum.of.root.key; key != nil {
			p.writes = append(p.writes, l.Machine.KeyID(key))
		}
	}
	p.noteAccess(t)
	return p
}

func (p *plan) noteAccess(t *translator) {
	for i, c := range t.components {
		id := p.loop.Machine.KeyID(c.key)
		p.components = append(p.components, id)
		if c.written || c.removed {
			p.writes = append(p.writes, id)
		} else if i >= len(t.each.Columns) {
			p.reads = append(p.reads, id)
		}
	}
	if slices.ContainsFunc(t.nodes, func(n *node) bool { return n.job != nil && n.job.task == parentOf }) {
		p.reads = append(p.reads, core.ParentID)
	}
	for _, read := range t.others {
		number(&p.reads, p.loop.Machine.KeyID(read.key))
	}
}

func (p *plan) pages(f *rt.Frame, run *eval.Run, from, to int) bool {
	r := p.idle.Swap(nil)
	if r == nil {
		if r, _ = p.spare.Get().(*runner); r == nil {
			r = newRunner(p)
		}
	}
	goOn := r.runPages(f, run, from, to)
	if !p.idle.CompareAndSwap(nil, r) {
		p.spare.Put(r)
	}
	return goOn
}
