package core

import (
	"math"

	"github.com/ecslisp/ecslisp/ecs/data"
)

type point struct {
	x, y, z float64
	slot    int32
}

// positions is a copy of the coordinates in a store. It keeps the columns as they were, to compare with.
type positions struct {
	points []point // in slot order, without those that have a NaN
	axes   [3]axis
	pages  []positionPage
}

type positionPage struct {
	pageMatch
	columns [3]*[PageSize]uint64
}

// axis is where a page keeps one coordinate.
type axis struct {
	word          int
	exists, isInt bool
}

func axisOf(t *data.Type, name string) axis {
	for t.Kind == data.KindOpaque {
		t = t.Elem
	}
	f, ok := t.Field(name)
	if !ok || f.Type.Kind != data.KindInt && f.Type.Kind != data.KindFloat {
		return axis{}
	}
	return axis{word: f.Word, exists: true, isInt: f.Type.Kind == data.KindInt}
}

func (a axis) at(column *[PageSize]uint64, lane int) float64 {
	switch {
	case !a.exists:
		return 0
	case a.isInt:
		return float64(int64(column[lane]))
	}
	return math.Float64frombits(column[lane])
}

func (ps *positions) is3D() bool { return ps.axes[2].exists }

// pointAt returns the position that a page has now for a slot.
func (ps *positions) pointAt(p *Page, slot int) point {
	var at [3]float64
	for i, a := range ps.axes {
		if a.exists {
			at[i] = a.at(p.Column(a.word), slot&laneMask)
		}
	}
	return point{at[0], at[1], at[2], int32(slot)}
}

// update makes the copy current, and reports whether it had to change.
func (ps *positions) update(w *World, s *Store) bool {
	if s.Count > cap(ps.points) {
		w.meter.ask(int64(s.Count) * gridBytes)
	}
	axes := [3]axis{axisOf(s.Type, "x"), axisOf(s.Type, "y"), axisOf(s.Type, "z")}
	changed, before, n := axes != ps.axes, len(ps.pages), 0
	ps.axes = axes
	stores := []*Store{s}
	var match pageMatch
	for _, page := range w.pagesWith(stores) {
		if match.page = int(page); w.intersect(match.page, stores, &match.lanes) {
			ps.pages = lengthen(ps.pages, n+1)
			changed = ps.pages[n].update(&match, s.Pages[match.page], &axes) || changed
			n++
		}
	}
	ps.pages = ps.pages[:n]
	if changed = changed || n != before; changed {
		ps.list(s.Count)
	}
	return changed
}

func (copied *positionPage) update(match *pageMatch, p *Page, axes *[3]axis) (changed bool) {
	changed, copied.pageMatch = copied.pageMatch != *match, *match
	for i, a := range axes {
		if !a.exists {
			continue
		}
		if copied.columns[i] == nil {
			copied.columns[i] = new([PageSize]uint64)
		}
		if column := p.Column(a.word); *column != *copied.columns[i] {
			*copied.columns[i], changed = *column, true
		}
	}
	return changed
}

func (ps *positions) list(count int) {
	points := lengthen(ps.points, count)[:0]
	x, y, z := ps.axes[0], ps.axes[1], ps.axes[2]
	for i := range ps.pages {
		page := &ps.pages[i]
		for lane := range page.lanes.Lanes {
			p := point{x.at(page.columns[0], lane), y.at(page.columns[1], lane), z.at(page.columns[2], lane), int32(page.page<<PageShift + lane)}
			if !math.IsNaN(p.x) && !math.IsNaN(p.y) && !math.IsNaN(p.z) {
				points = append(points, p)
			}
		}
	}
	ps.points = points
}
