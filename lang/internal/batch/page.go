package batch

import (
	"math/bits"
	"sync"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/lang/internal/num"
)

type pageColumn = *[core.PageSize]uint64

// What an instruction costs for one block, as a number of words copied.
const (
	vectorisedCost = 6
	portableCost   = 40
)

// packer copies the few matching lanes of a page side by side, so that they fill whole blocks.
type packer struct {
	lanes   []uint16 // where each came from; empty while the page is used in place
	isDense bool     // whether the page has been found not to need it
	buffers []pageColumn
	sources []pageColumn
	absent  pageColumn // stands in for the columns of a page that does not exist
}

// seedsOfLanes holds what each lane adds to its page's seed. It never changes.
var seedsOfLanes = sync.OnceValue(func() pageColumn {
	seeds := new([core.PageSize]uint64)
	for lane := range seeds {
		seeds[lane] = uint64(lane) * core.Gamma
	}
	return seeds
})

// runKernel runs count lanes of the page, and returns the one that bailed, or -1.
func (r *runner) runKernel(lanes *core.Bits, count int) (halted int) {
	m := r.machine
	r.pointAtPage()
	if r.isDense = !r.isSparse(lanes, count); r.isDense {
		return m.Run(lanes)
	}
	packed := r.pack(lanes)
	if halted = m.Run(&packed); halted >= 0 {
		halted = r.laneOf(halted)
	}
	r.unpack()
	return halted
}

// warm reads the headers of some pages together. In a loop that outgrows the caches, reading each
// at its turn would stop the flow of columns from memory every time.
func (r *runner) warm(from, to int) {
	for _, store := range r.stores {
		for n := from; n < to; n++ {
			number, _ := r.run.Cursor.At(n)
			if page := store.Page(number); page != nil {
				r.warmed += len(page.Words)
			}
		}
	}
}

func (r *runner) missingColumn(c columnInput) pageColumn {
	if c.component < 0 {
		return seedsOfLanes()
	}
	if r.absent == nil {
		r.absent = new([core.PageSize]uint64)
	}
	return r.absent
}

func (r *runner) pointAtPage() {
	m := r.machine
	for i, c := range r.columns {
		if c.component >= 0 {
			if page := r.stores[c.component].Page(r.page); page != nil {
				m.Columns[i] = page.Column(c.word)
				continue
			}
		}
		m.Columns[i] = r.missingColumn(c)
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

// isSparse reports whether packing would save more than it costs.
func (r *runner) isSparse(lanes *core.Bits, count int) bool {
	if count == core.PageSize || count == bits.OnesCount64(lanes[0]) || r.isDense {
		return false
	}
	blocks, cost := uint64(0), portableCost
	for _, word := range lanes {
		blocks += num.Bool(word != 0)
	}
	if r.code.Vectorised() {
		cost = vectorisedCost
		for _, word := range lanes {
			blocks += num.Bool(uint32(word) != 0 && word>>32 != 0)
		}
	}
	saved := int(blocks) - (count+r.code.Width()-1)/r.code.Width()
	return saved*cost*len(r.code.Code) > count*(len(r.columns)+len(r.written)+2)
}

// laneOf returns the lane of the page that one of the machine's stands for.
func (p *packer) laneOf(lane int) int {
	if len(p.lanes) == 0 {
		return lane
	}
	return int(p.lanes[lane])
}

// pack points the machine at copies of the lanes, and returns where those are.
func (r *runner) pack(lanes *core.Bits) (packed core.Bits) {
	m, list := r.machine, r.listLanes(lanes)
	for len(r.buffers) < len(m.Columns) {
		r.buffers, r.sources = append(r.buffers, new([core.PageSize]uint64)), append(r.sources, nil)
	}
	for i, buffer := range r.buffers {
		r.sources[i], m.Columns[i] = m.Columns[i], buffer
	}
	// Two columns at a time keep more loads in flight.
	for i := 0; i < len(r.sources); i += 2 {
		j := min(i+1, len(r.sources)-1)
		gather(r.buffers[i], r.buffers[j], r.sources[i], r.sources[j], list)
	}
	for i, set := range m.Sets {
		m.Sets[i] = core.Bits{}
		for k, lane := range list {
			m.Sets[i][k/64] |= num.Bool(set.Has(int(lane))) << (k % 64)
		}
	}
	for i := range packed {
		packed[i] = 1<<max(len(list)-64*i, 0) - 1
	}
	return packed
}

func (p *packer) listLanes(lanes *core.Bits) []uint16 {
	if p.lanes == nil {
		p.lanes = make([]uint16, 0, core.PageSize)
	}
	list, n := (*[core.PageSize]uint16)(p.lanes[:core.PageSize]), uint(0)
	for i, word := range lanes {
		for ; word != 0; word &= word - 1 {
			list[n%core.PageSize] = uint16(64*i + lowest(word))
			n++
		}
	}
	p.lanes = list[:n]
	return p.lanes
}

//go:noinline
func gather(toA, toB, fromA, fromB pageColumn, list []uint16) {
	a, b := toA[:len(list)], toB[:len(list)]
	_, _ = fromA[0], fromB[0]
	for k, lane := range list {
		a[k], b[k] = fromA[lane%core.PageSize], fromB[lane%core.PageSize]
	}
}

//go:noinline
func scatter(toA, toB, fromA, fromB pageColumn, list []uint16) {
	a, b := fromA[:len(list)], fromB[:len(list)]
	_, _ = toA[0], toB[0]
	for k, lane := range list {
		toA[lane%core.PageSize], toB[lane%core.PageSize] = a[k], b[k]
	}
}

func (r *runner) unpack() {
	for k := 0; k < len(r.written); k += 2 {
		i, j := r.written[k], r.written[min(k+1, len(r.written)-1)]
		scatter(r.sources[i], r.sources[j], r.buffers[i], r.buffers[j], r.lanes)
	}
	r.lanes = r.lanes[:0]
}
