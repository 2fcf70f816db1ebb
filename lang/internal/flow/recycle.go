package flow

import (
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/ir"
)

// recycled recognises (set! place (f ... place ...)), where the place goes through fields only.
// It returns the call and the position of that argument, or -1.
func (x *index) recycled(e *ir.Assign) (*ir.Call, int) {
	call, ok := e.Value.(*ir.Call)
	if !ok || x.slots(call.T) == 0 {
		return nil, -1
	}
	if p := x.placeOf(e.Place); p.last > 0 || p.isParameter() {
		return nil, -1 // what holds it may be shared
	}
	return call, slices.IndexFunc(call.Args, func(arg ir.Expr) bool { return x.samePlace(e.Place, arg) })
}

func (x *index) samePlace(a, b ir.Expr) bool {
	switch a := a.(type) {
	case *ir.Local:
		return a.Var == localOf(b)
	case *ir.GlobalRef:
		other, ok := b.(*ir.GlobalRef)
		return ok && a.Global == other.Global
	case *ir.Field:
		other, ok := b.(*ir.Field)
		return ok && a.Index == other.Index && x.samePlace(a.X, other.X)
	case *ir.Resource:
		other, ok := b.(*ir.Resource)
		return ok && a.Key == other.Key && x.sameWorld(a.World, other.World)
	default:
		return false
	}
}

func (x *index) sameWorld(a, b ir.Expr) bool {
	v := x.plainly(a)
	return v != nil && v == x.plainly(b)
}

// recycle records the value of e if the callee may take over the old value of a place that others
// can reach, such as a global. It may if nothing can look at the place before the result replaces it.
func (s *sharer) recycle(e *ir.Assign) bool {
	call, taken := s.recycled(e)
	if taken < 0 || !call.Func.Params[taken].Owns || s.lenders[call.Func] != nil || slices.ContainsFunc(call.Args, isAlias) {
		return false
	}
	p := s.placeOf(e.Place)
	if s.isPrivate(p.root) || !s.scopeOfCall(call).ignores(p.root) {
		return false
	}
	s.rely(call.Func)
	in := invocation{places: []*write{{place: p, depth: deep}}}
	s.pass(&in, &call.Env, lent, deep)
	for i, v := range call.Func.Params {
		switch {
		case i == taken:
			s.pass(&in, &call.Args[i], glanced, deep)
		case v.Owns:
			s.pass(&in, &call.Args[i], kept, deep)
		default:
			s.pass(&in, &call.Args[i], lent, deep)
		}
	}
	s.perform(&in, nil)
	return true
}

// ignores reports whether s always returns, having neither read r nor written anything outside itself.
func (s *scope) ignores(r root) bool {
	const visible = ir.Faults | ir.ChangesWorld | ir.OutsideOnly | mutatesAnything
	switch {
	case s.effects&visible != 0, len(s.needsOf(writesGlobal)) > 0,
		r.key != nil && s.has(readsKey.of(r.key.ID)),
		r.global != nil && s.has(readsGlobal.of(r.global.ID)):
		return false
	default:
		return !slices.ContainsFunc(s.facts, func(f fact) bool { return f.kind != usesWorld })
	}
}

func isAlias(e ir.Expr) bool {
	_, ok := e.(*ir.Alias)
	return ok
}
