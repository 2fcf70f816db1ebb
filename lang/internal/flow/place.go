package flow

import (
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// root is what a place starts from. At most one field is set. A key stands for its data in
// every entity of every world.
type root struct {
	key    *ir.Key
	global *ir.Global
	local  *ir.Var
}

func (r root) valueType() *types.Type {
	switch {
	case r.key != nil:
		return r.key.Type
	case r.global != nil:
		return r.global.Type
	case r.local != nil:
		return r.local.Type
	default:
		return types.Nil
	}
}

// isParameter reports whether r is an ^inout parameter, which may be another name for any other root.
func (r root) isParameter() bool { return r.local != nil && r.local.Mode == ir.Inout }

// extent is a range of the slots of one flat value.
type extent struct{ from, to int32 }

func (a extent) meets(b extent) bool { return max(a.from, b.from) < min(a.to, b.to) }

// slotSet is a set of the slots of one value. A value with more than setSize slots has all or none.
type slotSet uint64

const (
	setSize  = 64
	allSlots = ^slotSet(0)
)

// within returns the slots of a, counted from the start of whole.
func (a extent) within(whole extent) slotSet {
	switch {
	case !a.meets(whole):
		return 0
	case whole.to-whole.from > setSize:
		return allSlots
	}
	from, to := max(a.from, whole.from)-whole.from, min(a.to, whole.to)-whole.from
	return allSlots >> (setSize - (to - from)) << from
}

const placeLevels = 4

// place is a root and a path into it, with every index forgotten. Each level but the last
// picks a collection, and the next level is a part of any of its elements.
type place struct {
	root
	levels [placeLevels]extent
	last   int8
	// vague says that the path may go on in an unknown way.
	vague bool
}

func (x *index) whole(r root) place {
	return place{root: r, levels: [placeLevels]extent{{0, x.slots(r.valueType())}}}
}

// fieldExtent returns the slots that e picks from its struct.
func (x *index) fieldExtent(e *ir.Field) extent {
	if x.slots(e.T) == 0 {
		return extent{}
	}
	from := x.slotsOf(e.X.Type().Fields()[:e.Index])
	return extent{from, from + x.slots(e.T)}
}

func (p place) field(part extent) place {
	if !p.vague {
		from := p.levels[p.last].from
		p.levels[p.last] = extent{from + part.from, from + part.to}
	}
	return p
}

func (p place) element(slots int32) place {
	if p.vague = p.vague || p.last == placeLevels-1; !p.vague {
		p.last++
		p.levels[p.last] = extent{0, slots}
	}
	return p
}

func (p place) blurred() place {
	p.vague = true
	return p
}

// covers reports whether q lies at or below p.
func (p place) covers(q place) bool {
	if p.root != q.root || p.last > q.last {
		return false
	}
	for i := range p.last + 1 {
		if q.levels[i].from < p.levels[i].from || q.levels[i].to > p.levels[i].to {
			return false
		}
	}
	return true
}

// placeOf resolves the place of an Assign, an Update or an Alias, through ^inout bindings.
func (x *index) placeOf(e ir.Expr) place {
	switch e := e.(type) {
	case *ir.Local:
		return x.placeOfVar(e.Var)
	case *ir.GlobalRef:
		return x.whole(root{global: e.Global})
	case *ir.Component:
		return x.whole(root{key: e.Key})
	case *ir.Resource:
		return x.whole(root{key: e.Key})
	case *ir.Alias:
		return x.placeOf(e.Place)
	case *ir.Convert:
		return x.placeOf(e.X)
	case *ir.Field:
		return x.placeOf(e.X).field(x.fieldExtent(e))
	case *ir.Index:
		return x.placeOf(e.X).element(x.slots(e.T))
	default:
		return place{}
	}
}

func (x *index) placeOfVar(v *ir.Var) place {
	if v = declared(v); v.Mode == ir.Inout {
		switch b := x.bindings[v]; {
		case b.column != nil:
			return x.whole(root{key: b.column})
		case b.value != nil:
			return x.targetOf(v, b)
		}
	}
	return x.whole(root{local: v})
}

func (x *index) targetOf(v *ir.Var, b binding) place {
	p, known := x.targets[v]
	if !known {
		if p = x.placeOf(b.value); b.element {
			p = p.element(x.slots(v.Type))
		}
		x.targets[v] = p
	}
	return p
}

// base returns the variable, global, component or resource of which e reads a part.
func base(e ir.Expr) ir.Expr {
	for {
		switch part := e.(type) {
		case *ir.Alias:
			e = part.Place
		case *ir.Field:
			e = part.X
		case *ir.Index:
			e = part.X
		default:
			return e
		}
	}
}

// isPlace reports whether e could have been changed where it stands.
func isPlace(e ir.Expr) bool {
	switch e := base(e).(type) {
	case *ir.Local:
		return e.Var.Mode == ir.Mut || e.Var.Mode == ir.Inout
	case *ir.GlobalRef:
		return e.Global.Mut
	case *ir.Component, *ir.Resource:
		return true
	default:
		return false
	}
}

// depth says which collections a write changes or gives away, besides those that its path goes through.
type depth uint8

const (
	replaces depth = iota // none
	shallow               // those at the place
	deep                  // those at the place, and all inside them
)

// damage returns the slots of a value read from loan that a write to p can change. Both have one root.
func (p place) damage(d depth, loan place) slotSet {
	for i := range min(p.last, loan.last) + 1 {
		if !p.levels[i].meets(loan.levels[i]) {
			return 0
		}
	}
	if p.vague {
		d = deep
	}
	switch {
	case loan.last > p.last && d != deep, loan.last == p.last && d == replaces:
		return 0
	case loan.last > p.last, loan.vague:
		return allSlots
	default:
		return p.levels[loan.last].within(loan.levels[loan.last])
	}
}
