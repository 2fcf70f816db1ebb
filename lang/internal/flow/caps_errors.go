package flow

import (
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// report records the one mistake that is told about a cap. Hints for any later one go nowhere.
func (c *capChecker) report(held *linearCap, at diag.Span, code, format string) *diag.Diagnostic {
	d := diag.Errorf(at, code, format, nameOfCap(held.v))
	if !held.settled {
		held.settled = true
		c.add(d)
	}
	return d
}

func (c *capChecker) add(d *diag.Diagnostic) *diag.Diagnostic {
	c.blame(d, c.f)
	c.problems = append(c.problems, d)
	return d
}

func nameOfCap(v *ir.Var) string {
	if v.Name == "" || !v.Span.InUserCode() {
		return "this " + v.Type.String()
	}
	return "the write cap " + v.Name
}

func (c *capChecker) reportUnconsumed(held *linearCap) {
	d := c.report(held, held.v.Span, diag.CapUnconsumed, "%s is never consumed")
	if c.bindings[held.v].param >= 0 && !c.f.Library {
		d.Hint("if the caller keeps the cap, mark the parameter ^borrow; otherwise end with (use-cap! %s)", held.v.Name)
		return
	}
	d.Hint("a write cap must be consumed exactly once: end its scope with use-cap!, return it, or pass it on")
}

func (c *capChecker) reportLeft(held *linearCap, at diag.Span) {
	c.report(held, at, diag.CapUnconsumed, "this leaves the scope of %s, which is not yet consumed").
		Hint("a write cap must be consumed on every path: call use-cap! before leaving")
}

func (c *capChecker) reportDiscarded(e ir.Expr) {
	c.add(diag.Errorf(e.Span(), diag.CapUnconsumed, "this %s is discarded without being consumed", e.Type())).
		Hint("bind it with let, lend it as often as you like, then consume it with use-cap!")
}

// reportReuse blames the later use, unless that is the one with which a system ends.
func (c *capChecker) reportReuse(held *linearCap, at diag.Span) {
	if at.Generated && held.v.Span.Generated && !held.spentAt.Generated {
		c.report(held, held.spentAt, diag.CapReused, "%s is consumed here, and used again by the macro that bound it").
			Hint("a system consumes its own write caps when its body ends; lend them to ^borrow parameters")
		return
	}
	d := c.report(held, at, diag.CapReused, "%s is used after it was consumed")
	if held.spentAt.InUserCode() {
		d.Hint("it was consumed at %s", held.spentAt.Position())
	}
	d.Hint("use-cap!, a rebinding and a parameter without ^borrow each consume a write cap")
}

func (c *capChecker) reportConsumedWhileLent(held *linearCap) {
	c.report(held, held.spentAt, diag.CapReused, "%s is consumed while the same call borrows it").
		Hint("consume it after the call has returned")
}

func (c *capChecker) reportInLoop(held *linearCap, at diag.Span) {
	c.report(held, at, diag.CapReused, "%s is consumed in a loop that it was bound outside of").
		Hint("a second turn would use it again: lend it to a ^borrow parameter, and consume it after the loop")
}

func (c *capChecker) reportBranches(held *linearCap, at diag.Span) {
	c.report(held, at, diag.CapBranches, "%s is consumed in one branch and not in another").
		Hint("consume it in every branch, or in none and once afterwards")
}

func (c *capChecker) reportBorrowed(held *linearCap, at diag.Span) {
	c.report(held, at, diag.BorrowConsumed, "%s is only borrowed, so it cannot be consumed").
		Hint("it may be lent on to another ^borrow parameter; to consume it, remove ^borrow from %s", held.v.Name)
}

func (c *capChecker) reportCaptured(held *linearCap, at diag.Span) {
	c.report(held, at, diag.CapEscapes, "%s is consumed inside an fn that captured it").
		Hint("an fn may run any number of times: only borrow the cap there, or pass it as an argument")
}

func (c *capChecker) reportMutable(held *linearCap) {
	c.report(held, held.v.Span, diag.CapEscapes, "%s cannot be ^mut or ^inout").
		Hint("a write cap has one name at a time: bind it with a plain let")
}

func (c *capChecker) reportStored(t *types.Type, at diag.Span) { c.add(storedCap(t, at)) }

func storedCap(t *types.Type, at diag.Span) *diag.Diagnostic {
	return diag.Errorf(at, diag.CapEscapes, "a %s cannot be put in a global, a struct or a collection", t).
		Hint("keep it in a let or a parameter, and lend it to ^borrow parameters")
}

// reportHolders reports each type that is defined to keep a write cap.
func (c *capChecker) reportHolders() {
	for _, def := range c.Types {
		parts := def.Type.Fields()
		if def.Type.Kind == types.KindOpaque {
			parts = []types.Field{{Type: def.Type.Decl.Of}}
		}
		for _, part := range parts {
			t := part.Type
			for t.Kind == types.KindVec || t.Kind == types.KindMap {
				t = t.Elem
			}
			if isWriteCap(t) {
				c.problems = append(c.problems, storedCap(t, def.Span))
				break
			}
		}
	}
}
