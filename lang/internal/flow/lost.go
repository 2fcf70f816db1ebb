package flow

import (
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// workingCopy is a ^mut binding that starts as a copy of a place.
type workingCopy struct {
	v       *ir.Var
	loops   int // how many loops enclose its binding
	changed bool
	// readIn is the outermost loop within its scope around its latest read.
	readIn ir.Expr
	// seen says that some read can follow some change.
	seen bool
	// changing counts the assignments to it that are being evaluated.
	changing int
}

// lossFinder looks for copies that are changed where the original was meant.
type lossFinder struct {
	*index
	copies map[*ir.Var]*workingCopy
	all    []*workingCopy
	loops  []ir.Expr
	visit  func(*ir.Expr)
}

func findLostChanges(x *index) diag.List {
	l := &lossFinder{index: x, copies: map[*ir.Var]*workingCopy{}}
	l.visit = func(e *ir.Expr) { l.expr(*e) }
	for _, f := range x.Funcs {
		if x.funcs[f.ID].mutable && f.Body != nil && !f.Library && !f.Probe {
			for _, v := range f.Params {
				l.watch(v, x.bindings[v].copiesPlace)
			}
			l.expr(f.Body)
		}
	}
	var warnings diag.List
	for _, c := range l.all {
		if c.changed && !c.seen {
			warnings.Warnf(c.v.Span, diag.LostChange, "%s is a copy, and the change to it is never read", c.v.Name).
				Hint("to change the original, write ^inout in place of ^mut")
		}
	}
	return warnings
}

func (l *lossFinder) watch(v *ir.Var, copiesPlace bool) {
	if copiesPlace && v.Mode == ir.Mut && !v.Boxed && v.Name != "" && v.Span.InUserCode() && !v.Span.Generated {
		l.copies[v] = &workingCopy{v: v, loops: len(l.loops)}
		l.all = append(l.all, l.copies[v])
	}
}

func (l *lossFinder) expr(e ir.Expr) {
	switch e := e.(type) {
	case *ir.Local:
		l.read(l.copies[e.Var])
	case *ir.Assign:
		l.change(e.Place, e)
	case *ir.Update:
		l.change(e.Place, e)
	case *ir.Call:
		l.call(e, e.Args, e.Func.Needs.Effects&^(ir.Faults|ir.ReadsWorld|ir.Draws) == 0 && len(e.Func.Needs.WritesGlobals) == 0)
	case *ir.Intrinsic:
		l.call(e, e.Args, true)
	case *ir.Let:
		l.let(e)
	case *ir.Over:
		l.expr(e.Coll)
		l.loops = append(l.loops, e)
		l.watch(e.Elem, isPlace(e.Coll))
		l.expr(e.Body)
		l.loops = l.loops[:len(l.loops)-1]
	case *ir.While, *ir.Times, *ir.Loop, *ir.Each:
		l.loops = append(l.loops, e)
		ir.Children(e, l.visit)
		l.loops = l.loops[:len(l.loops)-1]
	case *ir.Alias:
		ir.Children(e, l.visit)
		if c := l.copies[localOf(base(e))]; c != nil && c.changing == 0 {
			c.seen = true // it has another name now
		}
	default:
		ir.Children(e, l.visit)
	}
}

func (l *lossFinder) let(e *ir.Let) {
	for _, b := range e.Bindings {
		l.expr(b.Value)
		l.watch(b.Var, isPlace(b.Value))
	}
	l.expr(e.Body)
}

// call counts a call as a mere change when it takes one place, and shows nothing of it.
func (l *lossFinder) call(e ir.Expr, args []ir.Expr, quiet bool) {
	var place ir.Expr
	for _, arg := range args {
		if alias, ok := arg.(*ir.Alias); ok {
			quiet = quiet && place == nil
			place = alias.Place
		}
	}
	if place != nil && quiet && e.Type().Kind == types.KindNil {
		l.change(place, e)
		return
	}
	ir.Children(e, l.visit)
}

// change records that form changes place. What the form reads of the same copy is lost with it.
func (l *lossFinder) change(place, form ir.Expr) {
	c := l.copies[localOf(base(place))]
	if c == nil {
		ir.Children(form, l.visit)
		return
	}
	c.changing++
	ir.Children(form, l.visit)
	c.changing--
	c.changed = true
	c.seen = c.seen || c.readIn != nil && c.readIn == l.loopWithin(c)
}

func (l *lossFinder) read(c *workingCopy) {
	if c != nil && c.changing == 0 {
		c.seen = c.seen || c.changed
		c.readIn = l.loopWithin(c)
	}
}

func (l *lossFinder) loopWithin(c *workingCopy) ir.Expr {
	if len(l.loops) > c.loops {
		return l.loops[c.loops]
	}
	return nil
}
