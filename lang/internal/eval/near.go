package eval

import (
	"slices"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// nearSearch is what each-near adds to a loop: the words of its centre and radius. z may be -1.
type nearSearch struct {
	key             core.ID
	x, y, z, radius int
}

func (c *compiler) nearSearch(e *ir.Near, operands []rt.Slot) *nearSearch {
	s := &nearSearch{
		key: c.config.Machine.KeyID(e.Key),
		x:   operands[0].Word, y: operands[1].Word, z: -1, radius: operands[len(operands)-1].Word,
	}
	if e.Z != nil {
		s.z = operands[2].Word
	}
	return s
}

func (s *nearSearch) open(f *frame, w *core.World, query *core.Query) *core.Cursor {
	var z float64
	if s.z >= 0 {
		z = float(f.W[s.z])
	}
	// A search may look at every position and visit none. The outermost also copies them.
	t, work := f.T, w.Store(s.key).Count
	if t.Scope.Depth() > 0 {
		work /= 128
	}
	t.Work(work)
	return t.Scope.OpenNear(w, query, s.key, float(f.W[s.x]), float(f.W[s.y]), z, float(f.W[s.radius]))
}

// gathering lets a search read its entities' words many turns ahead. Neighbours lie anywhere in
// memory, and in a tight loop the waits for them overlap.
type gathering struct {
	// The loop's bindings are the words from first on. rows has room for theirs for so many turns.
	first, width, rows, turns int
}

// gatheredWords bounds the part of a frame that a gathering takes.
const gatheredWords = 192

// gathering returns nil unless each turn needs only words, which the body cannot change.
// first is where the loop's bindings start, and they end where the frame is now taken up to.
func (c *compiler) gathering(e *ir.Each, l *entityLoop, first int) *gathering {
	width := c.used.Words - first
	hasRefs := slices.ContainsFunc(l.copies, func(c columnCopy) bool { return c.refs > 0 })
	if !l.query.Steady || len(l.places) > 0 || l.stream >= 0 || hasRefs || width == 0 || width > gatheredWords/4 {
		return nil
	}
	if slices.ContainsFunc(e.Columns, func(c ir.Column) bool { return slices.Contains(e.Needs.Writes, c.Key) }) {
		return nil
	}
	g := &gathering{first: first, width: width, rows: c.used.Words, turns: gatheredWords / width}
	c.take(rt.Size{Words: g.turns * width})
	return g
}

// visitFound is the short way through what a search found, for a loop that has a gathering.
func (l *entityLoop) visitFound(f *frame, w *core.World, cursor *core.Cursor) uint64 {
	g := l.gather
	for found := cursor.Found(); len(found) > 0; {
		slots := found[:min(len(found), g.turns)]
		found = found[len(slots):]
		l.gatherRows(f, w, cursor, slots)
		for row, end := g.rows, g.rows+len(slots)*g.width; row < end; row += g.width {
			f.Step(l.site)
			bindings, words := f.W[g.first:][:g.width], f.W[row:][:g.width]
			for i := range bindings {
				bindings[i] = words[i]
			}
			if signal := runAll(l.body, f); l.ends(signal) {
				return signal
			}
		}
	}
	return 0
}

func (l *entityLoop) gatherRows(f *frame, w *core.World, cursor *core.Cursor, slots []int32) {
	g := l.gather
	for _, at := range l.entities {
		to := f.W[g.rows+at-g.first:]
		for i, slot := range slots {
			to[i*g.width] = uint64(core.NewEntity(int(slot), w.Gens[slot]))
		}
	}
	for _, c := range l.copies {
		for k := range c.words {
			gatherColumn(f.W[g.rows+c.to.Word+k-g.first:], g.width, cursor.Store(c.column).Pages, k*core.Stride, slots)
		}
	}
}

//go:noinline
func gatherColumn(to []uint64, width int, pages []*core.Page, column int, slots []int32) {
	for i, slot := range slots {
		to[i*width] = pages[slot>>core.PageShift].Words[column+int(slot)&(core.PageSize-1)]
	}
}
