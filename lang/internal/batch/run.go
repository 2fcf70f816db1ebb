package batch

import (
	"math/bits"
	"sync"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/eval"
	"github.com/ecslisp/ecslisp/lang/internal/kernel"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// Entities go to the scalar evaluator when that is cheaper. Costs are in scalar turns.
const (
	// setupCost is that of getting ready to run any lanes.
	setupCost = 2
	// bailCost is that of the work that a bail wastes, and pageCredit how much a page may waste.
	bailCost   = 4
	pageCredit = 12
	// portableLanes is how many lanes the Go kernels run for the cost of one turn.
	portableLanes = 6
)

// runner runs a plan. It serves one goroutine at a time.
type runner struct {
	*plan
	machine *kernel.Machine
	refs    []data.Ref
	stores  []*core.Store
	absent  *[core.PageSize]uint64 // stands in for the columns of a page that does not exist
	item    []uint64
	setUp   rt.Word

	frame *rt.Frame
	run   *eval.Run
	page  int
	// ready says that the uniform values are up to date.
	ready bool
	// undisturbed says that no scalar turn has run, so that whatever matched still does.
	undisturbed bool
}

func newRunner(p *plan) *runner {
	r := &runner{plan: p, refs: make([]data.Ref, len(p.refs)), stores: make([]*core.Store, len(p.components))}
	r.machine, r.setUp = kernel.NewMachine(p.code, r), r.computeUniforms
	for _, c := range p.constants {
		r.machine.Scalars[c.at] = c.word
	}
	return r
}

func (r *runner) runPages(f *rt.Frame, run *eval.Run, from, to int) (goOn bool) {
	r.frame, r.run, r.ready, r.undisturbed = f, run, false, true
	goOn = true
	for n := from; n < to && goOn; n++ {
		goOn = r.runPage(n)
	}
	r.frame, r.run = nil, nil
	for i := range r.refs {
		r.refs[i] = nil
	}
	for i := range r.stores {
		r.stores[i] = nil
	}
	return goOn
}

// runPage visits the entities of the cursor's nth page, and reports whether the loop goes on.
func (r *runner) runPage(n int) bool {
	page, began := r.run.Cursor.At(n)
	r.page = page
	lanes := *began
	for next, credit := 0, pageCredit; ; {
		if !r.undisturbed {
			r.run.Cursor.Match(n, &lanes)
			dropBelow(&lanes, next)
		}
		count := countLanes(&lanes)
		if count == 0 {
			return true
		}
		if credit < 0 || !r.isWorthwhile(&lanes, count) || !r.prepare() {
			return r.visitRest(began, next)
		}
		halted, bailed := r.runLanes(&lanes, count)
		if halted < 0 {
			return true
		}
		if !bailed {
			return r.visitRest(began, halted)
		}
		if !r.visit(halted) {
			return false
		}
		next, credit = halted+1, credit+halted-next-bailCost
	}
}

func countLanes(lanes *core.Bits) (count int) {
	for _, word := range lanes {
		count += bits.OnesCount64(word)
	}
	return count
}

func dropBelow(lanes *core.Bits, lane int) {
	for i := range lanes {
		lanes[i] &= ^uint64(0) << max(lane-64*i, 0)
	}
}

func (r *runner) isWorthwhile(lanes *core.Bits, count int) bool {
	if !r.ready && count <= setupCost && r.run.Cursor.Len() == 1 {
		return false
	}
	if r.code.Vectorised() {
		return true
	}
	span := 0
	for _, word := range lanes {
		span += bits.Len64(word)
	}
	return count*portableLanes >= span
}

// runLanes returns the first lane that it did not run, or -1. That lane either bailed, or might
// pass the limit on steps.
func (r *runner) runLanes(lanes *core.Bits, count int) (halted int, bailed bool) {
	r.pointAtPage()
	if !r.isSlow && r.counted == nil {
		halted = r.machine.Run(lanes)
		r.spend(count)
		return halted, true
	}
	for i, word := range lanes {
		if word == 0 {
			continue
		}
		if left, limited := r.frame.T.StepsLeft(); limited && left < r.maxSteps*int64(bits.OnesCount64(word)) {
			return 64*i + bits.TrailingZeros64(word), false
		}
		var some core.Bits
		some[i] = word
		halted = r.machine.Run(&some)
		r.spendExactly()
		if halted >= 0 {
			return halted, true
		}
	}
	return -1, false
}

// spend counts steps, which polls. So the totals are first put where a fault would find them.
func (r *runner) spend(steps int) {
	r.saveTotals()
	r.loop.At(r.frame).Spend(steps)
}

func (r *runner) spendExactly() {
	var steps uint64
	if r.counted != nil {
		steps, r.machine.Scalars[r.counted.now] = r.machine.Scalars[r.counted.now], 0
	}
	r.spend(int(steps))
	if r.isSlow {
		r.frame.T.Poll()
	}
}

// seedsOfLanes holds what each lane adds to its page's seed. It never changes.
var seedsOfLanes = sync.OnceValue(func() *[core.PageSize]uint64 {
	seeds := new([core.PageSize]uint64)
	for lane := range seeds {
		seeds[lane] = uint64(lane) * core.Gamma
	}
	return seeds
})

func (r *runner) pointAtPage() {
	m := r.machine
	for i, c := range r.columns {
		if c.component < 0 {
			m.Columns[i] = seedsOfLanes()
		} else if page := r.stores[c.component].Page(r.page); page != nil {
			m.Columns[i] = page.Column(c.word)
		} else {
			if r.absent == nil {
				r.absent = new([core.PageSize]uint64)
			}
			m.Columns[i] = r.absent
		}
	}
	for i, c := range r.sets {
		m.Sets[i] = core.Bits{}
		if page := r.stores[c].Page(r.page); page != nil {
			m.Sets[i] = page.Bits
		}
	}
	if r.seed >= 0 {
		m.Scalars[r.seed] = r.run.Seed + uint64(r.page<<core.PageShift)*core.Gamma
		m.Start()
	}
}

// visit gives one entity its turn on the scalar evaluator, which may change anything.
func (r *runner) visit(lane int) bool {
	r.ready, r.undisturbed = false, false
	return r.run.Visit(r.frame, r.page<<core.PageShift+lane)
}

func (r *runner) visitRest(began *core.Bits, from int) bool {
	lanes := *began
	dropBelow(&lanes, from)
	for lane := range lanes.Lanes {
		if (r.loop.Query.Steady || r.run.Cursor.Matches(r.page<<core.PageShift+lane)) && !r.visit(lane) {
			return false
		}
	}
	return true
}
