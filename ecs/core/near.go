package core

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// maxGrids bounds the cell sizes that one set of positions is indexed by.
	maxGrids = 6
	// scansBeforeGrid searches look at every position before a grid is thought worth building.
	scansBeforeGrid = 3
	// minGridPoints is the fewest positions that get a grid.
	minGridPoints = 32
)

// OpenNear starts a loop over the entities that match q, and whose component id was within radius
// of a centre when the outermost open loop began. z is ignored unless the component has one.
func (sc *Scope) OpenNear(w *World, q *Query, id ID, x, y, z, radius float64) *Cursor {
	c := sc.push(w, q)
	index := sc.frozenIndex(w, w.Store(id))
	c.prepare(sc, w, q)
	c.index = index
	if !index.is3D() {
		z = 0
	}
	c.near = index.search(sc.hits.ball(x, y, z, radius), &sc.hits, c.near)
	c.dropMismatches()
	for _, id := range q.Writes {
		if s := w.Store(id); len(s.indexes) > 0 {
			for _, slot := range c.near {
				s.Touch(int(slot))
			}
		}
	}
	return c
}

// dropMismatches narrows what a search found to what matches the query.
func (c *Cursor) dropMismatches() {
	if len(c.index.lost)+len(c.without)+len(c.changes) > 0 {
		c.near = slices.DeleteFunc(c.near, func(slot int32) bool { return !c.Matches(int(slot)) })
		return
	}
	for _, s := range c.with {
		// Neither the index's own store nor one that every entity is in can rule any out.
		if s != c.index.store && (s.Count != c.world.Count || c.scope.mayHaveUnborn()) {
			c.near = s.keepPresent(c.near)
		}
	}
}

func (sc *Scope) mayHaveUnborn() bool { return sc.Access != nil && sc.Access.Traits&SetsBySlot != 0 }

// keepPresent drops the slots that s lacks.
func (s *Store) keepPresent(slots []int32) []int32 {
	kept := slots[:0]
	for _, slot := range slots {
		if s.Has(int(slot)) {
			kept = append(kept, slot)
		}
	}
	return kept
}

// search returns the slots in a ball, in order. It reuses the memory of slots.
func (index *nearIndex) search(b ball, hits *nearHits, slots []int32) []int32 {
	if !(b.radius >= 0) || math.IsNaN(b.x) || math.IsNaN(b.y) || math.IsNaN(b.z) {
		return slots[:0]
	}
	slots = index.searchCopy(&b, hits, slots[:0])
	if len(index.patched) == 0 {
		return slots
	}
	slots = slices.DeleteFunc(slots, func(slot int32) bool { return index.patched.has(int(slot)) })
	slots = b.scan(index.patches, slots)
	slices.Sort(slots)
	return slots
}

func (index *nearIndex) searchCopy(b *ball, hits *nearHits, slots []int32) []int32 {
	if g := index.gridFor(b.radius); g != nil {
		if found, ok := g.collect(b, slots); ok {
			return hits.order(found, int(index.points[len(index.points)-1].slot))
		}
	}
	return b.scan(index.points, slots)
}

// scan appends the slots of the points that are in the ball.
func (b *ball) scan(points []point, slots []int32) []int32 {
	if b.radius > hugeRadius {
		return b.collectHuge(points, slots)
	}
	return b.collect(points, slots)
}

// gridFor returns a grid that suits a radius, or nil if it is better to look at every position.
func (index *nearIndex) gridFor(radius float64) *grid {
	if len(index.points) < minGridPoints || radius > hugeRadius {
		return nil
	}
	want := cellExponent(radius, index.is3D())
	if g := index.closestGrid(want); g != nil {
		return g
	}
	index.mu.Lock()
	defer index.mu.Unlock()
	if g := index.closestGrid(want); g != nil {
		return g
	}
	if index.scans++; index.scans <= scansBeforeGrid {
		return nil
	}
	g := &index.grids[index.built.Load()]
	g.build(index.points, want, index.is3D())
	index.built.Add(1)
	return g
}

// closestGrid returns the grid whose cells are nearest in size to 2^want, unless a better one can be built.
func (index *nearIndex) closestGrid(want int) *grid {
	built := index.grids[:index.built.Load()]
	var best *grid
	gap := math.MaxInt
	for i := range built {
		if d := max(built[i].exponent-want, want-built[i].exponent); d < gap {
			best, gap = &built[i], d
		}
	}
	if gap > 1 && len(built) < maxGrids {
		return nil
	}
	return best
}

// nearHits is a two-level bitset, empty between uses, that sorts slots faster than comparing them.
type nearHits struct {
	slots, blocks []uint64
	last          ball
}

// ball is newBall, without its square roots when the radius is that of the last search.
func (h *nearHits) ball(x, y, z, radius float64) ball {
	if radius != h.last.radius {
		h.last = newBall(x, y, z, radius)
	}
	return ball{x: x, y: y, z: z, radius: radius, limit: h.last.limit}
}

// order sorts found, whose slots are at most highest, and drops repeats.
func (h *nearHits) order(found []int32, highest int) []int32 {
	summary := highest>>(2*blockShift) + 1
	if len(found) < 2 || len(found)*16 < summary {
		slices.Sort(found)
		return slices.Compact(found)
	}
	h.slots = lengthen(h.slots, summary*blockSize)
	h.blocks = lengthen(h.blocks, summary)
	slots, blocks := h.slots, h.blocks[:summary]
	for _, slot := range found {
		b := int(slot) >> blockShift
		slots[b] |= laneBit(int(slot))
		blocks[b>>blockShift] |= laneBit(b)
	}
	n := 0
	for i, used := range blocks {
		for ; used != 0; used &= used - 1 {
			b := i<<blockShift + bits.TrailingZeros64(used)
			for word := slots[b]; word != 0; word &= word - 1 {
				found[n] = int32(b<<blockShift + bits.TrailingZeros64(word))
				n++
			}
			slots[b] = 0
		}
		blocks[i] = 0
	}
	return found[:n]
}
