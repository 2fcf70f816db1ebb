package eval

import (
	"fmt"

	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// word compiles an expression of one word, which holds no jump out of itself.
func (c *compiler) word(e ir.Expr) wordCode {
	return nested(c, func() wordCode {
		if code := c.directWord(e); code != nil {
			return code
		}
		at := c.alloc(data.IntType)
		return thenRead(c.statement(e, &at), at.Word)
	})
}

// directWord returns nil for an expression that must go through a slot.
func (c *compiler) directWord(e ir.Expr) wordCode {
	if at, ok := c.slotOf(e); ok {
		return func(f *frame) uint64 { return f.W[at.Word] }
	}
	if neverEnds(e) {
		return nil
	}
	if code := c.controlWord(e); code != nil || c.has(e, stops) {
		return code
	}
	return c.valueWord(e)
}

// valueWord returns nil unless e has a way of its own to compute a word.
func (c *compiler) valueWord(e ir.Expr) wordCode {
	switch e := e.(type) {
	case *ir.Const:
		return constant(e.Word)
	case *ir.Prim:
		return c.prim(e)
	case *ir.Equal:
		return c.equal(e)
	case *ir.Convert:
		return c.convertToWord(e)
	case *ir.Local, *ir.GlobalRef, *ir.Field, *ir.Index, *ir.Component, *ir.Resource:
		return c.readWord(e)
	case *ir.Call, *ir.CallValue, *ir.Intrinsic:
		return c.call(e, c.alloc(layoutOf(e)))
	}
	return nil
}

func constant(word uint64) wordCode { return func(*frame) uint64 { return word } }

// ref compiles an expression of one reference, which holds no jump out of itself.
func (c *compiler) ref(e ir.Expr) refCode {
	return nested(c, func() refCode {
		if at, ok := c.slotOf(e); ok {
			return func(f *frame) data.Ref { return f.R[at.Ref] }
		}
		if !neverEnds(e) && !c.has(e, stops) {
			if code := c.valueRef(e); code != nil {
				return code
			}
		}
		at := c.alloc(data.StrType)
		run := orNothing(c.statement(e, &at))
		return func(f *frame) data.Ref {
			f.R[at.Ref] = nil
			run(f)
			return f.R[at.Ref]
		}
	})
}

// valueRef returns nil unless e has a way of its own to compute a reference.
func (c *compiler) valueRef(e ir.Expr) refCode {
	switch e := e.(type) {
	case *ir.Const:
		return constantRef(textOf(e))
	case *ir.MakeVec:
		return c.makeVec(e)
	case *ir.MakeMap:
		return c.makeMap(e)
	case *ir.Convert:
		return c.convertToRef(e)
	case *ir.Lambda:
		return c.lambda(e)
	case *ir.Erase:
		return c.erase(e)
	case *ir.MakeSystem:
		return c.makeSystem(e)
	case *ir.Local, *ir.GlobalRef, *ir.Field, *ir.Index, *ir.Component, *ir.Resource:
		return c.readRef(e)
	}
	return nil
}

func constantRef(r data.Ref) refCode { return func(*frame) data.Ref { return r } }

// into compiles an expression whose value goes to a slot that it does not read.
func (c *compiler) into(e ir.Expr, to rt.Slot) statement { return c.deliver(e, &to) }

// effect compiles an expression whose value is dropped.
func (c *compiler) effect(e ir.Expr) statement { return c.deliver(e, nil) }

// deliver is into, or effect when to is nil.
func (c *compiler) deliver(e ir.Expr, to *rt.Slot) statement {
	return nested(c, func() statement { return c.statement(e, to) })
}

func (c *compiler) statement(e ir.Expr, to *rt.Slot) statement {
	t := layoutOf(e)
	if isEmpty(t) {
		to = nil
	}
	if from, ok := c.slotOf(e); ok {
		if to == nil {
			return nil
		}
		return copySlot(*to, from, t)
	}
	ahead, stopped := c.computeAhead(e)
	if stopped {
		return sequence(ahead...)
	}
	if code, ok := c.control(e, to); ok {
		return sequence(append(ahead, code)...)
	}
	if to == nil {
		if _, ok := e.(*ir.Const); ok {
			return nil
		}
		at := c.alloc(t)
		to = &at
	}
	return sequence(append(ahead, c.valueInto(e, t, *to))...)
}

func (c *compiler) valueInto(e ir.Expr, t *data.Type, to rt.Slot) statement {
	switch e := e.(type) {
	case *ir.Assign:
		return c.assign(e)
	case *ir.Update:
		return c.update(e)
	case *ir.MakeStruct:
		return c.makeStruct(e, to)
	case *ir.Share:
		return c.share(e, to)
	case *ir.Prim:
		return c.primInto(e.Op, c.operand(e.X), c.operand(e.Y), e.At, to.Word)
	case *ir.Convert:
		if keepsLayout(e) {
			return c.into(e.X, to)
		}
	case *ir.Call, *ir.CallValue, *ir.Intrinsic:
		if !rt.IsWord(t) {
			return c.call(e, to)
		}
	}
	if rt.IsWord(t) {
		if code := c.valueWord(e); code != nil {
			return storeWord(to.Word, code)
		}
	} else if isRef(t) {
		if code := c.valueRef(e); code != nil {
			return storeRef(to.Ref, code)
		}
	}
	switch e := e.(type) {
	case *ir.Const:
		return func(f *frame) uint64 {
			zero := f.Value(to, t)
			clear(zero.Words)
			clear(zero.Refs)
			return 0
		}
	case *ir.Local, *ir.GlobalRef, *ir.Field, *ir.Index, *ir.Component, *ir.Resource:
		return c.readInto(e, to)
	}
	panic(fmt.Sprintf("cannot evaluate a %T of type %v", e, e.Type()))
}

// slotOf returns the slot that already holds e's value, if one does.
func (c *compiler) slotOf(e ir.Expr) (rt.Slot, bool) {
	at, _, ok := c.findSlot(e)
	return at, ok
}

// findSlot is slotOf, and also says whether a write may change that slot.
func (c *compiler) findSlot(e ir.Expr) (at rt.Slot, mutable, ok bool) {
	if at, ok := c.ready[e]; ok {
		return at, false, true
	}
	switch e := e.(type) {
	case *ir.Local:
		if p := c.vars[e.Var]; p.inFrame() {
			return p.offset, p.mutable, true
		}
	case *ir.Field:
		if at, mutable, ok := c.findSlot(e.X); ok && !neverEnds(e.X) {
			return plus(at, offsetOf(e)), mutable, true
		}
	case *ir.Convert:
		if keepsLayout(e) {
			return c.findSlot(e.X)
		}
	}
	return at, false, false
}

func offsetOf(e *ir.Field) rt.Slot {
	field := layoutOf(e.X).Fields[e.Index]
	return rt.Slot{Word: field.Word, Ref: field.Ref}
}

// steps collects statements that run in order.
type steps []statement

func (s *steps) add(step statement) {
	if step != nil {
		*s = append(*s, step)
	}
}

// view returns a slot that holds e's value once the steps have run. If it must outlast code that
// writes, it is not a ^mut binding's own.
func (c *compiler) view(e ir.Expr, outlastsWrites bool, before *steps) rt.Slot {
	if at, mutable, ok := c.findSlot(e); ok && (!mutable || !outlastsWrites) {
		return at
	}
	if isRef(layoutOf(e)) && !c.has(e, escapes) {
		// The slot is taken afterwards, so that the meter does not count what it held before.
		ref := c.ref(e)
		at := c.alloc(data.StrType)
		before.add(storeRef(at.Ref, ref))
		return at
	}
	at := c.alloc(layoutOf(e))
	before.add(c.into(e, at))
	return at
}

// views is view for operands that are evaluated in order.
func (c *compiler) views(es []ir.Expr, before *steps) []rt.Slot {
	slots, last := make([]rt.Slot, len(es)), c.lastWriter(es)
	for i, e := range es {
		slots[i] = c.view(e, i < last, before)
	}
	return slots
}

// lastWriter returns the index of the last of es that may write, or -1.
func (c *compiler) lastWriter(es []ir.Expr) int {
	last := len(es) - 1
	for last >= 0 && !c.has(es[last], writes) {
		last--
	}
	return last
}

// computeAhead evaluates e's operands into slots, as far as the last that may jump, so that e
// itself can be compiled as if none did. If one of them never ends, there is no more to compile.
func (c *compiler) computeAhead(e ir.Expr) (ahead steps, stopped bool) {
	if !c.has(e, escapes|stops) {
		return nil, false
	}
	operands := eagerOperands(e)
	last := len(operands) - 1
	for last >= 0 && !c.has(operands[last], escapes) && !neverEnds(operands[last]) {
		last--
	}
	for _, operand := range operands[:last+1] {
		if neverEnds(operand) {
			return append(ahead, c.effect(operand)), true
		}
		c.ready[operand] = c.view(operand, true, &ahead)
	}
	return ahead, false
}

// eagerOperands returns the values that e needs before it does anything, but for those whose
// jumps it passes on by itself. For a place, those are its world and indices.
func eagerOperands(e ir.Expr) (operands []ir.Expr) {
	var value, place func(ir.Expr)
	value = func(e ir.Expr) {
		if alias, ok := e.(*ir.Alias); ok {
			place(alias.Place)
		} else if e != nil {
			operands = append(operands, e)
		}
	}
	parts := func(e ir.Expr) { ir.Children(e, func(part *ir.Expr) { value(*part) }) }
	place = func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Field:
			place(e.X)
		case *ir.Index:
			place(e.X)
			value(e.Key)
		default:
			if neverEnds(e) {
				value(e)
			} else {
				parts(e)
			}
		}
	}
	switch e := e.(type) {
	case *ir.Block, *ir.Let, *ir.Loop, *ir.While, *ir.Exit, *ir.Access:
	case *ir.If:
		value(e.Test)
	case *ir.Times:
		value(e.Count)
	case *ir.Over:
		value(e.Coll)
	case *ir.Each:
		for _, operand := range eachOperands(e) {
			value(operand)
		}
	case *ir.Alias:
		place(e.Place)
	case *ir.Assign:
		place(e.Place)
		value(e.Value)
	case *ir.Update:
		place(e.Place)
		value(e.Value)
	default:
		parts(e)
	}
	return operands
}
