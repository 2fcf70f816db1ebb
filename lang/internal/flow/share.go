package flow

import (
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/ir"
)

// sharer decides, a function at a time, which values must be marked as shared.
//
// A collection may be changed in place only by its one owner: a ^mut binding, a global, a world,
// or a collection that has one owner itself. Whatever else holds it has borrowed it, and that is
// safe until the owner changes it or gives it away.
type sharer struct {
	*graph
	timeline
	closures *escapeGraph
	// state says how far each function has come, by ID.
	state []sharing
	// sheltered holds the parameters that are dead before their function writes anything outside itself.
	sheltered map[*ir.Var]bool
	owning    map[*ir.Var]bool // the bindings of loops that own their values
	lenders   map[*ir.Func]*lending

	f       *ir.Func
	holders map[*ir.Var]*holder
	all     []*holder
	targets map[*ir.Label]*target
	claims  []*claim // those whose values are kept, granted or not
	offers  []offer
	marks   []mark
	marked  map[mark]bool
}

type sharing uint8

const (
	waiting sharing = iota
	relied          // a call was recorded first, so its parameters must stay as they are
	finished
)

// offer is an argument of a CallValue, which the callee may take over if all its claims are granted.
type offer struct {
	call   *ir.CallValue
	arg    int
	claims []*claim
}

// mostAttempts bounds how often a function is recorded again because a binding came to own its value.
const mostAttempts = 4

func insertShares(g *graph, closures *escapeGraph) {
	s := &sharer{
		graph: g, closures: closures, state: make([]sharing, len(g.Funcs)),
		sheltered: map[*ir.Var]bool{}, owning: map[*ir.Var]bool{}, marked: map[mark]bool{},
		lenders: map[*ir.Func]*lending{},
	}
	for _, f := range g.Funcs {
		for _, v := range f.Params {
			v.Owns = g.mustOwn(v) && g.slots(v.Type) > 0
		}
	}
	for _, f := range g.order {
		if g.funcs[f.ID].collections && f.Body != nil && !f.Probe {
			s.function(f)
		}
		s.state[f.ID] = finished
	}
}

func (s *sharer) function(f *ir.Func) {
	if s.mayLend(f) {
		s.lenders[f] = &lending{}
	}
	ends := s.record(f)
	for attempt := 1; attempt < mostAttempts && s.adapt(ends); attempt++ {
		ends = s.record(f)
	}
	for _, h := range s.all {
		switch {
		case !h.claimed && (len(h.sources) == 0 || s.hazards == 0):
		case s.exhausted():
			h.owned, h.mayTake, h.outdated, h.exposed = false, false, true, true
		default:
			s.whileLive(h, func(e *event, live slotSet) { s.meet(h, e, live) })
		}
	}
	s.decide()
	for _, m := range s.marks {
		if !s.marked[m] {
			s.marked[m] = true
			m.apply()
		}
	}
}

// adapt lets the bindings that keep their values own them, and reports whether there were any.
// A parameter must keep its value on every path, or its callers would share for nothing.
func (s *sharer) adapt(ends []instant) (changed bool) {
	for _, h := range s.all {
		switch {
		case !h.adaptable || len(h.kept) == 0:
		case s.bindings[h.v].param < 0:
			s.owning[h.v], changed = true, true
		case s.state[s.f.ID] == relied || s.f.Extern || s.lenders[s.f] != nil || s.exhausted():
		case h.refilled || s.alwaysKept(h, slices.Concat(ends, h.replaced)):
			h.v.Owns, changed = true, true
		}
	}
	return changed
}

// meet works out what an event means for h, of which the given slots are live after it.
func (s *sharer) meet(h *holder, e *event, live slotSet) {
	switch c := e.claim; {
	case c != nil && c.from == h:
		c.blocked = c.blocked || c.sources[0].levels[0].within(h.whole)&live != 0
	case c != nil && c.by != h:
		for _, source := range h.sources {
			if source.root == c.sources[0].root && c.sources[0].damage(deep, source)&live != 0 {
				c.blocked = true
			}
		}
	case e.write != nil:
		for _, source := range h.sources {
			if lender := s.holders[source.local]; lender != nil && lender.adaptable {
				lender.exposed = lender.exposed || s.reachesOutside(e.write)
			} else if !h.outdated {
				h.outdated = s.damage(e.write, source)&live != 0
			}
		}
	}
}

func (s *sharer) decide() {
	for _, h := range s.all {
		h.owned = h.owned || h.mayTake && allGranted(h.takes)
		if h.outdated && !h.owned {
			s.markAll(h.loans)
		}
		if h.adaptable && !h.exposed {
			s.sheltered[h.v] = true
		}
	}
	for _, c := range s.claims {
		if !c.granted() {
			s.marks = append(s.marks, c.mark)
		}
	}
	for _, o := range s.offers {
		if allGranted(o.claims) {
			o.call.Moved |= 1 << o.arg
		}
	}
}

func allGranted(claims []*claim) bool {
	return !slices.ContainsFunc(claims, func(c *claim) bool { return !c.granted() })
}

func (s *sharer) markAll(loans []loan) {
	for _, l := range loans {
		s.marks = append(s.marks, l.mark)
	}
}

func (m mark) apply() {
	if m.column != nil {
		m.column.Shares = true
		return
	}
	e := *m.site
	node := ir.Node{T: e.Type(), At: e.Span()}
	if m.v == nil {
		*m.site = &ir.Share{Node: node, X: e}
		return
	}
	read := ir.Node{T: m.v.Type, At: node.At}
	*m.site = &ir.Block{Node: node, Body: []ir.Expr{&ir.Share{Node: read, X: &ir.Local{Node: read, Var: m.v}}, e}}
}
