package flow

import (
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// mostSources bounds the places that one binding is known to borrow from. Past it, the binding shares.
const mostSources = 64

// record makes the timeline of f, and returns the events at which it returns.
func (s *sharer) record(f *ir.Func) []instant {
	s.reset()
	s.f, s.holders, s.targets = f, map[*ir.Var]*holder{}, map[*ir.Label]*target{}
	s.all, s.claims, s.offers, s.marks = s.all[:0], s.claims[:0], s.offers[:0], s.marks[:0]
	s.join()
	for _, v := range f.Params {
		if h := s.declare(v); h != nil && !v.Owns {
			h.adaptable, h.sources = true, []place{s.whole(root{local: v})}
		} else if h != nil {
			h.owned = true
		}
	}
	t := s.enter(f.Label, f.Params)
	s.result(&f.Body)
	return append(t.exits, s.now)
}

func (s *sharer) result(e *ir.Expr) {
	switch loans, getter := s.value(e), s.lenders[s.f]; {
	case getter != nil:
		s.lend(getter, loans)
	case s.carries(s.f.Result):
		s.keep(loans, nil)
	}
}

// carries reports whether a value of t can hold a loan. A closure holds those of what it captured.
func (s *sharer) carries(t *types.Type) bool { return s.slots(t) > 0 || isFunction(t) }

// declare starts to follow v, unless it holds no collection or others can reach it.
func (s *sharer) declare(v *ir.Var) *holder {
	if v == nil || v.Mode == ir.Inout || v.Boxed || s.pinned[v] || s.slots(v.Type) == 0 {
		return nil
	}
	return s.hold(v, s.slots(v.Type))
}

func (s *sharer) hold(v *ir.Var, slots int32) *holder {
	h := &holder{v: v, whole: extent{0, max(slots, 1)}}
	h.born = s.set(h, allSlots)
	if v != nil {
		s.holders[v] = h
		s.all = append(s.all, h)
	}
	return h
}

// borrow makes h hold the given loans.
func (s *sharer) borrow(h *holder, loans []loan) {
	h.loans = loans
	for _, l := range loans {
		h.sources = append(h.sources, l.sources...)
	}
	if len(h.sources) > mostSources {
		h.sources, h.outdated = nil, true
	}
}

// keep makes a value safe to store: it takes each loan from its variable if it can, and shares it if not.
func (s *sharer) keep(loans []loan, by *holder) {
	for _, l := range loans {
		s.noteKept(l)
		if l.from == nil {
			s.marks = append(s.marks, l.mark)
		} else {
			s.claims = append(s.claims, s.claim(l, by))
		}
	}
}

func (s *sharer) noteKept(l loan) {
	for _, source := range l.sources {
		if h := s.holders[source.local]; h != nil && h.adaptable && source.last == 0 && !source.vague {
			h.kept = append(h.kept, reading{l.read, source.levels[0].within(h.whole)})
		}
	}
}

func (s *sharer) claim(l loan, by *holder) *claim {
	c := &claim{loan: l, by: by}
	l.from.claimed = true
	s.add(event{claim: c})
	return c
}

// tryClaims claims every loan of a value, if all of them could be granted. No harm is done if they are not.
func (s *sharer) tryClaims(loans []loan, by *holder) (claims []*claim, possible bool) {
	if slices.ContainsFunc(loans, func(l loan) bool { return l.from == nil }) {
		return nil, false
	}
	for _, l := range loans {
		claims = append(claims, s.claim(l, by))
	}
	return claims, true
}

// value records the evaluation of *site, and returns the loans that its value holds.
func (s *sharer) value(site *ir.Expr) []loan {
	if *site == nil {
		return nil
	}
	loans, t := s.form(site), (*site).Type()
	if t.Kind == types.KindNever {
		s.now = 0
	}
	if !s.carries(t) {
		return nil
	}
	return loans
}

func (s *sharer) form(site *ir.Expr) []loan {
	switch e := (*site).(type) {
	case *ir.Local:
		return s.variable(e.Var, mark{site: site})
	case *ir.GlobalRef:
		return s.stored(site, root{global: e.Global}, e.Global.Mut)
	case *ir.Resource:
		s.value(&e.World)
		return s.stored(site, root{key: e.Key}, true)
	case *ir.Component:
		s.value(&e.World)
		s.value(&e.Entity)
		fallback := s.value(&e.Default)
		return append(s.stored(site, root{key: e.Key}, true), fallback...)
	case *ir.Field:
		return s.field(site, e)
	case *ir.Index:
		return s.peek(site, &e.X, &e.Key, &e.Default)
	case *ir.Convert:
		return s.value(&e.X)
	case *ir.Erase:
		return s.value(&e.X)
	case *ir.Lambda:
		return s.lambda(site, e)
	case *ir.Intrinsic:
		return s.intrinsic(site, e)
	case *ir.Call, *ir.CallValue, *ir.MakeStruct, *ir.MakeVec, *ir.MakeMap, *ir.Equal, *ir.Assign, *ir.Update:
		return s.operation(site)
	default:
		return s.control(e)
	}
}

func (s *sharer) stored(site *ir.Expr, r root, changes bool) []loan {
	switch {
	case s.slots(r.valueType()) == 0:
		return nil
	case changes:
		return []loan{{mark: mark{site: site}, sources: []place{s.whole(r)}}}
	default:
		return []loan{{mark: mark{site: site}}}
	}
}

func (s *sharer) variable(v *ir.Var, m mark) []loan {
	h := s.holders[v]
	switch {
	case h != nil && isFunction(v.Type):
		s.read(h, allSlots)
		return slices.Clone(h.loans)
	case h != nil:
		l := loan{mark: m, from: h, read: s.read(h, h.whole.within(h.whole)), sources: []place{s.whole(root{local: v})}}
		if len(h.sources) > 0 && h.sources[0].local != v {
			l.sources = append(l.sources, h.sources...)
		}
		return []loan{l}
	case s.slots(v.Type) == 0 && v.Mode != ir.Inout:
		return nil
	case v.Mode == ir.Inout || v.Mode == ir.Mut:
		p := s.placeOfVar(v)
		s.reach(p)
		return []loan{{mark: m, sources: []place{p}}}
	default:
		return []loan{{mark: m}} // a capture, which whoever made the closure has protected
	}
}

// reach records that the path to p is followed.
func (s *sharer) reach(p place) {
	if h := s.holders[p.local]; h != nil {
		s.read(h, p.levels[0].within(h.whole))
	}
}

func (s *sharer) field(site *ir.Expr, e *ir.Field) []loan {
	loans, part := s.value(&e.X), s.fieldExtent(e)
	for i := range loans {
		l := &loans[i]
		l.mark = mark{site: site}
		for j, source := range l.sources {
			l.sources[j] = source.field(part)
		}
		if l.from != nil {
			s.events[l.read].slots = l.sources[0].levels[0].within(l.from.whole)
		}
	}
	if isFunction(e.T) {
		return nil
	}
	return loans
}

// peek records a read of an element of the first operand, or else of the value of another.
// Even the element of a new collection is a loan, since that collection may be shared.
func (s *sharer) peek(site *ir.Expr, operands ...*ir.Expr) []loan {
	var waiting []*holder
	l, t := loan{mark: mark{site: site}}, (*site).Type()
	for i, operand := range operands {
		h := s.wait(operand)
		if h == nil {
			continue
		}
		waiting = append(waiting, h)
		for _, held := range h.loans {
			for _, source := range held.sources {
				l.sources = append(l.sources, s.partOf(source, (*operand).Type(), t, i == 0))
			}
		}
	}
	s.release(waiting...)
	if s.slots(t) == 0 {
		return nil
	}
	return []loan{l}
}

func (s *sharer) partOf(source place, whole, part *types.Type, first bool) place {
	if first && (whole.Kind == types.KindVec || whole.Kind == types.KindMap) && types.Identical(whole.Elem, part) {
		return source.element(s.slots(part))
	}
	return source.blurred()
}

// lambda records what a closure captures by value. One that stays in sight only borrows it.
func (s *sharer) lambda(site *ir.Expr, e *ir.Lambda) []loan {
	var loans []loan
	for _, v := range e.Captures {
		if v.Mode != ir.Inout && v.Mode != ir.Mut {
			loans = append(loans, s.variable(v, mark{site: site, v: v})...)
		}
	}
	if s.closures.escapes(e) {
		s.keep(loans, nil)
		return nil
	}
	for i, l := range loans {
		loans[i] = loan{mark: l.mark, sources: blurAll(l.sources)}
	}
	return loans
}

func blurAll(sources []place) []place {
	blurred := make([]place, len(sources))
	for i, source := range sources {
		blurred[i] = source.blurred()
	}
	return blurred
}
