package eval

import (
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// target is a label: the signals that leave and restart its construct, and where values go.
type target struct {
	exit, again uint64
	result      *rt.Slot // nil when the value is dropped
	params      []*place // what a Recur rebinds
}

func (c *compiler) newTarget(label *ir.Label, result *rt.Slot) *target {
	n := uint64(c.nesting) + 1
	to := &target{exit: 2 * n, again: 2*n + 1, result: result}
	c.targets[label] = to
	return to
}

// leaving returns the signal with which a construct ends, when its body ended with signal.
func (t *target) leaving(signal uint64) uint64 {
	if signal == t.exit {
		return 0
	}
	return signal
}

// tail compiles the part of a construct that gives its value.
type tail = func(ir.Expr) rt.Word

// control compiles a form of control as a statement, and reports whether e was one.
func (c *compiler) control(e ir.Expr, to *rt.Slot) (statement, bool) {
	deliver := func(e ir.Expr) statement { return c.deliver(e, to) }
	switch e := e.(type) {
	case *ir.Block:
		return c.labelledBlock(e, to, deliver), true
	case *ir.Let:
		return sequence(c.let(e, deliver)...), true
	case *ir.If:
		return c.branch(e, deliver), true
	case *ir.Access:
		return deliver(e.Body), true
	case *ir.While:
		return c.while(e), true
	case *ir.Times:
		return c.times(e), true
	case *ir.Over:
		return c.over(e), true
	case *ir.Each:
		return c.each(e), true
	case *ir.Loop:
		return c.loop(e, to), true
	case *ir.Recur:
		return c.recur(e), true
	case *ir.Exit:
		return c.exit(e), true
	case *ir.Continue:
		return constant(c.targets[e.Label].again), true
	case *ir.Call:
		if c.tailCalls[e] {
			return c.rebind(c.targets[c.fn.Label], e.Args), true
		}
	}
	return nil, false
}

// controlWord returns nil unless e is a form of control that can pass a word straight up.
func (c *compiler) controlWord(e ir.Expr) wordCode {
	switch e := e.(type) {
	case *ir.Block:
		if !c.jumpsTo[e.Label] {
			return orNothing(sequence(c.block(e, c.word)...))
		}
	case *ir.Let:
		return orNothing(sequence(c.let(e, c.word)...))
	case *ir.If:
		return c.branch(e, func(arm ir.Expr) wordCode {
			if known, ok := arm.(*ir.Const); ok && known.Word == 0 {
				return nil
			}
			return c.word(arm)
		})
	}
	return nil
}

func (c *compiler) block(e *ir.Block, last tail) (body steps) {
	for i, part := range e.Body {
		if i == len(e.Body)-1 {
			body.add(last(part))
		} else {
			body.add(c.effect(part))
		}
	}
	return body
}

func (c *compiler) labelledBlock(e *ir.Block, result *rt.Slot, last tail) statement {
	if !c.jumpsTo[e.Label] {
		return sequence(c.block(e, last)...)
	}
	to := c.newTarget(e.Label, result)
	body := c.block(e, last)
	return func(f *frame) uint64 { return to.leaving(runAll(body, f)) }
}

func (c *compiler) let(e *ir.Let, last tail) (body steps) {
	for _, b := range e.Bindings {
		if !c.bind(b, &body) {
			return body
		}
	}
	body.add(last(e.Body))
	return body
}

// bind gives a let's variable its value, and reports whether anything can follow.
func (c *compiler) bind(b ir.Binding, body *steps) bool {
	if alias, ok := b.Value.(*ir.Alias); ok {
		ahead, stopped := c.computeAhead(alias)
		body.add(sequence(ahead...))
		if !stopped {
			c.vars[b.Var] = c.place(alias.Place, true, body)
		}
		return !stopped
	}
	if neverEnds(b.Value) {
		body.add(c.effect(b.Value))
		return false
	}
	var at rt.Slot
	if _, shared := c.slotOf(b.Value); shared && b.Var.Mode == ir.Mut {
		at = c.alloc(layoutOf(b.Value))
		body.add(c.into(b.Value, at))
	} else {
		at = c.view(b.Value, true, body)
	}
	body.add(c.declare(b.Var, localAt(b.Var, at)))
	return true
}

// flatten compiles a loop's body as a list, which saves the call of a sequence on each turn.
func (c *compiler) flatten(e ir.Expr) (body steps) {
	return nested(c, func() steps {
		switch e := e.(type) {
		case *ir.Block:
			if !c.jumpsTo[e.Label] {
				for _, part := range e.Body {
					body = append(body, c.flatten(part)...)
				}
				return body
			}
		case *ir.Let:
			var inner steps
			body = c.let(e, func(e ir.Expr) statement {
				inner = c.flatten(e)
				return nil
			})
			return append(body, inner...)
		}
		body.add(c.statement(e, nil))
		return body
	})
}

// branch compiles an if. An arm that compiles to nil gives zero.
func (c *compiler) branch(e *ir.If, arm tail) rt.Word {
	const longChain = 8
	chain := []*ir.If{e}
	for {
		next, ok := chain[len(chain)-1].Else.(*ir.If)
		if !ok || c.has(next.Test, escapes) || isEmpty(layoutOf(next)) != isEmpty(layoutOf(e)) {
			break
		}
		chain = append(chain, next)
	}
	var otherwise rt.Word
	if last := chain[len(chain)-1].Else; last != nil {
		c.nesting += min(len(chain), longChain)
		otherwise = arm(last)
		c.nesting -= min(len(chain), longChain)
	}
	if len(chain) >= longChain {
		return c.longBranch(chain, arm, orNothing(otherwise))
	}
	for i := len(chain) - 1; i >= 0; i-- {
		c.nesting += i
		otherwise = c.choose(chain[i].Test, arm(chain[i].Then), otherwise)
		c.nesting -= i
	}
	return otherwise
}

// longBranch tries the arms of a cond in a loop, so that their number does not deepen the stack.
func (c *compiler) longBranch(chain []*ir.If, arm tail, otherwise rt.Word) rt.Word {
	type choice struct{ test, then rt.Word }
	choices := make([]choice, len(chain))
	for i, e := range chain {
		choices[i] = choice{c.word(e.Test), orNothing(arm(e.Then))}
	}
	return func(f *frame) uint64 {
		for _, choice := range choices {
			if choice.test(f) != 0 {
				return choice.then(f)
			}
		}
		return otherwise(f)
	}
}

func (c *compiler) choose(test ir.Expr, then, otherwise rt.Word) rt.Word {
	if prim, ok := test.(*ir.Prim); ok && !c.has(test, escapes|stops) {
		if prim.Op == ir.Not {
			return c.choose(prim.X, otherwise, then)
		}
		if prim.Op >= ir.EqWord {
			return compareAndBranch(prim.Op, c.operand(prim.X), c.operand(prim.Y), orNothing(then), otherwise)
		}
	}
	holds, then := c.word(test), orNothing(then)
	return func(f *frame) uint64 { return pick(holds(f) != 0, then, otherwise, f) }
}

// pick runs then or otherwise, which may be nil.
func pick(first bool, then, otherwise rt.Word, f *frame) uint64 {
	if first {
		otherwise = then
	} else if otherwise == nil {
		return 0
	}
	return otherwise(f)
}

func (c *compiler) exit(e *ir.Exit) statement {
	to := c.targets[e.Label]
	var value statement
	if e.Value != nil {
		value = c.deliver(e.Value, to.result)
	}
	if value == nil {
		return constant(to.exit)
	}
	return func(f *frame) uint64 {
		if signal := value(f); signal != 0 {
			return signal
		}
		return to.exit
	}
}
