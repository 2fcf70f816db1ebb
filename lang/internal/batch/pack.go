package batch

import (
	"math/bits"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/lang/internal/kernel"
	"github.com/ecslisp/ecslisp/lang/internal/num"
)

// What an instruction costs for one block, as a number of words copied.
const (
	vectorisedCost = 6
	portableCost   = 40
)

// packer copies the few matching lanes of a page side by side, so that they fill whole blocks.
type packer struct {
	vectorised bool
	blockCost  int

	lanes   []uint16 // where each came from; empty while the page is used in place
	isDense bool     // whether the page has been found not to need it
	buffers []pageColumn
	sources []pageColumn
}

func newPacker(code *kernel.Code) packer {
	if code.Vectorised() {
		return packer{vectorised: true, blockCost: vectorisedCost * len(code.Code)}
	}
	return packer{blockCost: portableCost * len(code.Code)}
}

// isSparse reports whether packing would save more than it costs.
func (r *runner) isSparse(lanes *core.Bits, count int) bool {
	if count == core.PageSize || count == bits.OnesCount64(lanes[0]) {
		return false
	}
	var blocks, filled int
	if r.vectorised {
		blocks, filled = usedHalves(lanes), (count+31)/32
	} else {
		blocks, filled = usedWords(lanes), (count+63)/64
	}
	return (blocks-filled)*r.blockCost > count*(len(r.columns)+len(r.written)+2)
}

func usedWords(lanes *core.Bits) (count int) {
	for _, word := range lanes {
		count += int(num.Bool(word != 0))
	}
	return count
}

// usedHalves counts the halves of words that are not zero, both halves at once.
func usedHalves(lanes *core.Bits) int {
	const low, top = 0x7fffffff_7fffffff, 0x80000000_80000000
	var counts uint64
	for _, word := range lanes {
		counts += ((word&low + low) | word) & top >> 31
	}
	return int(uint32(counts + counts>>32))
}

// laneOf returns the lane of the page that one of the machine's stands for.
func (p *packer) laneOf(lane int) int {
	if len(p.lanes) == 0 {
		return lane
	}
	return int(p.lanes[lane])
}

// runPacked is runKernel on copies of the lanes.
func (r *runner) runPacked(lanes *core.Bits) (halted int) {
	r.loadSetsAndSeed()
	r.pack(lanes)
	if halted = r.machine.RunFirst(len(r.lanes)); halted >= 0 {
		halted = r.laneOf(halted)
	}
	r.unpack()
	return halted
}

// pack points the machine at copies of the lanes.
func (r *runner) pack(lanes *core.Bits) {
	if r.lanes == nil {
		r.makeRoom(len(r.columns))
	}
	m, sources := r.machine, r.sources
	for i, c := range r.columns {
		if sources[i] = r.ownColumn(c); sources[i] == nil {
			sources[i] = r.missingColumn(c)
		}
		m.SetColumn(i, r.buffers[i])
	}
	list := r.lanes[:kernel.ListLanes(lanes, (*[core.PageSize]uint16)(r.lanes[:core.PageSize]))]
	// Two columns at a time keep more loads in flight.
	for i := 0; i < len(sources); i += 2 {
		j := min(i+1, len(sources)-1)
		gather(r.buffers[i], r.buffers[j], sources[i], sources[j], list)
	}
	for i, set := range m.Sets {
		m.Sets[i] = core.Bits{}
		for k, lane := range list {
			m.Sets[i][k/64] |= num.Bool(set.Has(int(lane))) << (k % 64)
		}
	}
	r.lanes = list
}

func (p *packer) makeRoom(columns int) {
	p.lanes, p.sources = make([]uint16, 0, core.PageSize), make([]pageColumn, columns)
	for range columns {
		p.buffers = append(p.buffers, new([core.PageSize]uint64))
	}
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
