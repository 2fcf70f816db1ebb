package flow

import (
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/ir"
)

// passing is what an operation does with one of its operands.
type passing uint8

const (
	glanced passing = iota // it is done with it before it writes anything
	lent                   // it may read it after a write
	kept
)

// wait evaluates an operand, and holds its loans until release. It returns nil if there are none.
func (s *sharer) wait(site *ir.Expr) *holder {
	loans := s.value(site)
	if len(loans) == 0 {
		return nil
	}
	h := s.hold(nil, s.slots((*site).Type()))
	s.borrow(h, loans)
	h.hazards = s.hazards
	return h
}

// release ends the wait of operands. One that met no hazard needs no further thought.
func (s *sharer) release(operands ...*holder) {
	for _, h := range operands {
		if h != nil && h.hazards != s.hazards {
			s.read(h, allSlots)
			s.all = append(s.all, h)
		}
	}
}

// invocation gathers the operands of one operation.
type invocation struct {
	operands [kept + 1][]*holder
	places   []*write
}

func (s *sharer) pass(in *invocation, site *ir.Expr, how passing, d depth) *holder {
	if alias, ok := (*site).(*ir.Alias); ok {
		s.passPlace(in, alias.Place, d)
		return nil
	}
	h := s.wait(site)
	if h == nil {
		return nil
	}
	if how == kept && !slices.ContainsFunc(h.loans, s.mayBeTaken) {
		h.sources = nil // it is shared as soon as it is read, so it borrows nothing
	}
	in.operands[how] = append(in.operands[how], h)
	return h
}

func (s *sharer) mayBeTaken(l loan) bool { return l.from != nil && (l.from.owned || l.from.mayTake) }

func (s *sharer) passPlace(in *invocation, e ir.Expr, d depth) {
	s.path(e)
	in.places = append(in.places, &write{place: s.placeOf(e), depth: d})
}

// path records the evaluation of the worlds and indices of a place. A key may be added to its Map, so it is kept.
func (s *sharer) path(e ir.Expr) {
	switch e := e.(type) {
	case *ir.Alias:
		s.path(e.Place)
	case *ir.Field:
		s.path(e.X)
	case *ir.Convert:
		s.path(e.X)
	case *ir.Index:
		s.path(e.X)
		s.keep(s.value(&e.Key), nil)
	case *ir.Component, *ir.Resource:
		s.parts(e)
	}
}

func (s *sharer) parts(e ir.Expr) {
	ir.Children(e, func(part *ir.Expr) { s.value(part) })
}

// perform records an operation whose operands are ready. Ownership changes hands only now,
// so a later operand may still read what an earlier one gives away.
func (s *sharer) perform(in *invocation, callee *scope) {
	for _, h := range in.operands[kept] {
		s.keep(h.loans, h)
	}
	s.release(in.operands[kept]...)
	s.release(in.operands[glanced]...)
	for _, w := range in.places {
		s.change(w)
	}
	if callee != nil && callee.mutates() {
		s.add(event{write: &write{call: callee}})
	}
	s.release(in.operands[lent]...)
}

func (s *sharer) change(w *write) {
	p := w.place
	if p.last > 0 || w.depth != replaces {
		s.reach(p)
		s.add(event{write: w})
		return
	}
	switch h := s.holders[p.local]; {
	case p.isParameter():
		s.add(event{write: w}) // it may be an element of something
	case h != nil && (h.whole.to <= setSize || p.levels[0] == h.whole):
		s.set(h, p.levels[0].within(h.whole))
	}
}

func (s *sharer) operation(site *ir.Expr) []loan {
	var in invocation
	var callee *scope
	switch e := (*site).(type) {
	case *ir.Call:
		callee = s.call(&in, e)
	case *ir.CallValue:
		callee = s.callValue(&in, e)
	case *ir.Assign:
		s.passPlace(&in, e.Place, replaces)
		if !s.recycle(e) {
			s.pass(&in, &e.Value, kept, replaces)
		}
	case *ir.Update:
		s.passPlace(&in, e.Place, replaces)
		s.value(&e.Value)
	case *ir.Equal:
		ir.Children(e, func(part *ir.Expr) { s.pass(&in, part, glanced, replaces) })
	default:
		ir.Children(e, func(part *ir.Expr) { s.pass(&in, part, kept, replaces) })
	}
	s.perform(&in, callee)
	return s.lentBy(site, &in)
}

// rely records that a call is made on the present terms of f.
func (s *sharer) rely(f *ir.Func) { s.state[f.ID] = max(s.state[f.ID], relied) }

func (s *sharer) call(in *invocation, e *ir.Call) *scope {
	s.rely(e.Func)
	s.pass(in, &e.Env, lent, deep)
	for i, v := range e.Func.Params {
		how := lent
		switch {
		case v.Owns:
			how = kept
		case s.sheltered[v], e.Func.Host != ir.HostNone && !isFunction(v.Type):
			how = glanced
		}
		s.argument(in, &e.Args[i], how)
	}
	return s.scopeOfCall(e)
}

// argument passes one operand of a direct call. A struct that is built only to be lent keeps none of its fields.
func (s *sharer) argument(in *invocation, site *ir.Expr, how passing) {
	built, ok := (*site).(*ir.MakeStruct)
	if !ok || how == kept {
		s.pass(in, site, how, deep)
		return
	}
	for i := range built.Fields {
		if isFunction(built.Fields[i].Type()) {
			s.pass(in, &built.Fields[i], kept, deep)
		} else {
			s.argument(in, &built.Fields[i], how)
		}
	}
}

// callValue lends every argument, and tells the callee which of them it may take over.
func (s *sharer) callValue(in *invocation, e *ir.CallValue) *scope {
	s.pass(in, &e.Fn, lent, deep)
	operands := make([]*holder, len(e.Args))
	for i := range e.Args {
		operands[i] = s.pass(in, &e.Args[i], lent, deep)
	}
	for i, h := range operands[:min(len(operands), setSize)] {
		if s.slots(e.Args[i].Type()) == 0 {
			continue
		}
		if h == nil {
			s.offers = append(s.offers, offer{e, i, nil})
		} else if claims, possible := s.tryClaims(h.loans, h); possible {
			s.offers = append(s.offers, offer{e, i, claims})
		}
	}
	return s.sites[e]
}

func (s *sharer) intrinsic(site *ir.Expr, e *ir.Intrinsic) []loan {
	if e.Builtin.Peeks {
		operands := make([]*ir.Expr, len(e.Args))
		for i := range e.Args {
			operands[i] = &e.Args[i]
		}
		return s.peek(site, operands...)
	}
	how, d := lent, shallow
	if e.Builtin.Keeps {
		how = kept
	}
	if s.slots(e.T) > 0 {
		d = deep // it may hand out an element, as pop! does
	}
	var in invocation
	for i := range e.Args {
		if i == 0 && e.Builtin.Reuses {
			s.pass(&in, &e.Args[i], kept, d)
		} else {
			s.pass(&in, &e.Args[i], how, d)
		}
	}
	if effects := effectsOf(e, operandsOf(e), e.Builtin.Access); effects&mutatesAnything != 0 {
		s.perform(&in, &scope{effects: effects})
	} else {
		s.perform(&in, nil)
	}
	return nil
}
