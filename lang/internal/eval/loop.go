package eval

import (
	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// ends reports whether a turn that gave signal is a loop's last.
func (t *target) ends(signal uint64) bool { return signal != 0 && signal != t.again }

func (c *compiler) while(e *ir.While) statement {
	to, site := c.newTarget(e.Label, nil), c.site(e.At)
	var body steps
	test := constant(1)
	if c.has(e.Test, escapes) {
		at := c.alloc(data.BoolType)
		body.add(c.into(e.Test, at))
		body.add(func(f *frame) uint64 { return (1 - f.W[at.Word]) * to.exit })
	} else {
		test = c.word(e.Test)
	}
	body = append(body, c.flatten(e.Body)...)
	return func(f *frame) uint64 {
		for test(f) != 0 {
			f.Step(site)
			if signal := runAll(body, f); to.ends(signal) {
				return to.leaving(signal)
			}
		}
		return 0
	}
}

func (c *compiler) times(e *ir.Times) statement {
	count := c.word(e.Count)
	to, site := c.newTarget(e.Label, nil), c.site(e.At)
	counter, body := c.loopVar(e.Var)
	body = append(body, c.flatten(e.Body)...)
	return func(f *frame) uint64 {
		for i := range int64(count(f)) {
			f.Step(site)
			f.W[counter.Word] = uint64(i)
			if signal := runAll(body, f); to.ends(signal) {
				return to.leaving(signal)
			}
		}
		return 0
	}
}

// loopVar returns the slot that a loop fills on each turn, and what must follow that.
func (c *compiler) loopVar(v *ir.Var) (at rt.Slot, then steps) {
	local := c.newLocal(v)
	then.add(c.declare(v, local))
	return local.offset, then
}

func (c *compiler) over(e *ir.Over) statement {
	if alias, ok := e.Coll.(*ir.Alias); ok {
		return c.overPlace(e, alias.Place)
	}
	var before steps
	coll := c.view(e.Coll, true, &before)
	if e.Key != nil {
		return sequence(append(before, c.overMap(e, coll.Ref))...)
	}
	elem, body := c.loopVar(e.Elem)
	return sequence(append(before, c.overVec(e, coll.Ref, layoutOf(e.Coll).Elem, elem, body))...)
}

// overVec runs the loop for each element of a Vec, which is copied to a slot before the first steps.
func (c *compiler) overVec(e *ir.Over, coll int, t *data.Type, elem rt.Slot, body steps) statement {
	to, site := c.newTarget(e.Label, nil), c.site(e.At)
	body = append(body, c.flatten(e.Body)...)
	return func(f *frame) uint64 {
		v := data.AsVec(f.R[coll])
		for i := range v.Len {
			f.Step(site)
			copyIn(f, elem, t, data.Value{Words: v.Words[i*t.Words:], Refs: v.Refs[i*t.Refs:]})
			if signal := runAll(body, f); to.ends(signal) {
				return to.leaving(signal)
			}
		}
		return 0
	}
}

func (c *compiler) overMap(e *ir.Over, coll int) statement {
	t := layoutOf(e.Coll)
	key, body := c.loopVar(e.Key)
	elem, boxElem := c.loopVar(e.Elem)
	to, site := c.newTarget(e.Label, nil), c.site(e.At)
	body = append(append(body, boxElem...), c.flatten(e.Body)...)
	return func(f *frame) uint64 {
		m := data.AsMap(f.R[coll])
		for at := m.Next(-1); at >= 0; at = m.Next(at) {
			f.Step(site)
			copyIn(f, key, t.Key, m.Key(at))
			copyIn(f, elem, t.Elem, m.At(at))
			if signal := runAll(body, f); to.ends(signal) {
				return to.leaving(signal)
			}
		}
		return 0
	}
}

// overPlace binds the element as a place, for each index or key that the collection had at the start.
func (c *compiler) overPlace(e *ir.Over, collection ir.Expr) statement {
	var before steps
	coll := c.place(collection, true, &before)
	t := coll.layout
	if e.Key == nil {
		index := c.alloc(data.IntType)
		c.vars[e.Elem] = coll.element(index)
		return sequence(append(before, c.overIndices(e, coll, index.Word))...)
	}
	keys, key := c.alloc(t), c.alloc(t.Key)
	before.add(listKeys(c.placeRef(coll, e.At), t.Key, keys.Ref, c.site(e.At)))
	c.vars[e.Elem] = coll.element(key)
	named, body := c.loopVar(e.Key)
	body = withoutNils(append(steps{copySlot(named, key, t.Key)}, body...))
	return sequence(append(before, c.overVec(e, keys.Ref, t.Key, key, body))...)
}

func (c *compiler) overIndices(e *ir.Over, coll *place, index int) statement {
	vec := c.placeRef(coll, e.At)
	to, site := c.newTarget(e.Label, nil), c.site(e.At)
	body := c.flatten(e.Body)
	return func(f *frame) uint64 {
		for i := range data.AsVec(vec(f)).Len {
			f.Step(site)
			f.W[index] = uint64(i)
			if signal := runAll(body, f); to.ends(signal) {
				return to.leaving(signal)
			}
		}
		return 0
	}
}

// listKeys leaves a Vec of a Map's keys in a slot.
func listKeys(coll refCode, key *data.Type, to int, site *rt.Site) statement {
	return func(f *frame) uint64 {
		m := data.AsMap(coll(f))
		t := f.At(site)
		keys := data.NewVec(key, m.Len, t)
		for i, at := 0, m.Next(-1); at >= 0; i, at = i+1, m.Next(at) {
			m.Key(at).Share()
			keys.At(key, i).Set(m.Key(at))
			t.Work(1)
		}
		f.R[to] = keys.Ref()
		return 0
	}
}

func (c *compiler) loop(e *ir.Loop, result *rt.Slot) statement {
	var before, body steps
	var params []*place
	for _, b := range e.Bindings {
		if neverEnds(b.Value) {
			return sequence(append(before, c.effect(b.Value))...)
		}
		param := c.newLocal(b.Var)
		before.add(c.into(b.Value, param.offset))
		// A later binding may capture this one, so it is boxed both here and by each Recur.
		param.rebox = c.declare(b.Var, param)
		before.add(param.rebox)
		params = append(params, param)
	}
	to, site := c.newTarget(e.Label, result), c.site(e.At)
	to.params = params
	body.add(c.deliver(e.Body, result))
	return sequence(append(before, restarting(orNothing(sequence(body...)), to, site))...)
}

// restarting runs body again for as long as it ends in a Recur.
func restarting(body statement, to *target, site *rt.Site) statement {
	return func(f *frame) uint64 {
		for {
			if signal := body(f); signal != to.again {
				return to.leaving(signal)
			}
			f.Step(site)
		}
	}
}

func (c *compiler) recur(e *ir.Recur) statement {
	to := c.targets[e.Label]
	if c.passesOnAliases(e.Args) {
		return c.rebind(to, e.Args)
	}
	// A place whose path lies in this frame keeps the frame alive, so this takes a call.
	result := c.fn.Result.Layout()
	call := c.invoke(callee{function: c.Function(c.fn), sameCaptures: true}, e.Args, result, c.code.Result, e.At)
	if rt.IsWord(result) {
		call = storeWord(c.code.Result.Word, call)
	}
	return sequence(call, constant(to.exit))
}

// rebind computes all of args before it changes any parameter, and restarts the target.
func (c *compiler) rebind(to *target, args []ir.Expr) statement {
	var compute, after steps
	var moves moves
	for i, arg := range args {
		param := to.params[i]
		after.add(param.rebox)
		if alias, ok := arg.(*ir.Alias); ok {
			c.rebindAlias(param.index, alias, &compute, &after)
			continue
		}
		if from, ok := c.slotOf(arg); ok && from == param.offset {
			continue
		}
		if i == len(args)-1 && rt.IsWord(param.layout) {
			compute.add(c.overwriteWord(param.offset.Word, arg))
			continue
		}
		from := c.alloc(param.layout)
		compute.add(c.into(arg, from))
		moves.add(param.offset, from, param.layout)
	}
	return func(f *frame) uint64 {
		runAll(compute, f)
		moves.run(f, f)
		runAll(after, f)
		return to.again
	}
}

func (c *compiler) rebindAlias(param int, arg *ir.Alias, compute, after *steps) {
	p := c.place(arg.Place, true, compute)
	if p.root == aliasRoot && p.index == param {
		return
	}
	held, point := c.allocAlias(), p.aliasMaker()
	compute.add(func(f *frame) uint64 {
		point(f, &f.A[held])
		return 0
	})
	after.add(func(f *frame) uint64 {
		f.A[param] = f.A[held]
		return 0
	})
}
