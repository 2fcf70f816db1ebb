package eval

import (
	"math"

	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

func (c *compiler) assign(e *ir.Assign) statement {
	var before steps
	p := c.place(e.Place, c.has(e.Value, writes), &before)
	if c.isWholeEntry(e.Place, p) {
		p = p.adding()
	}
	span := e.Place.Span()
	switch t := p.layout; {
	case rt.IsWord(t) && p.inFrame():
		before.add(c.overwriteWord(p.offset.Word, e.Value))
	case rt.IsWord(t):
		before.add(assignWord(c.operand(e.Value), c.wordAddress(p, true, span)))
	case isRef(t) && p.inFrame():
		before.add(storeRef(p.offset.Ref, c.ref(e.Value)))
	case p.inFrame():
		before.add(copySlot(p.offset, c.view(e.Value, false, &before), t))
	case isRef(t):
		from := c.view(e.Value, false, &before).Ref
		address := c.refAddress(p, true, span)
		before.add(func(f *frame) uint64 {
			value := f.R[from]
			*address(f) = value
			return 0
		})
	default:
		// Following the place may replace a collection in a binding that the value is read from.
		from := c.view(e.Value, t.Refs > 0, &before)
		find := c.locate(p, true, span)
		before.add(func(f *frame) uint64 {
			find(f).Store(f.Value(from, t))
			return 0
		})
	}
	return sequence(before...)
}

// isWholeEntry reports whether e is written as (get m key), which setting may add to the Map.
func (c *compiler) isWholeEntry(e ir.Expr, p *place) bool {
	_, isIndex := e.(*ir.Index)
	return isIndex && p.hops[len(p.hops)-1].coll.Kind == data.KindMap
}

// overwriteWord sets a slot that value may read.
func (c *compiler) overwriteWord(to int, value ir.Expr) statement {
	if from, ok := c.slotOf(value); ok {
		return copySlot(rt.Slot{Word: to}, rt.Slot{Word: from.Word}, data.IntType)
	}
	if prim, ok := value.(*ir.Prim); ok && !c.has(prim, stops) {
		return c.primInto(prim.Op, c.operand(prim.X), c.operand(prim.Y), prim.At, to)
	}
	return storeWord(to, c.word(value))
}

func assignWord(value operand, address func(*frame) *uint64) statement {
	switch value.shape {
	case isConst:
		return func(f *frame) uint64 {
			*address(f) = value.word
			return 0
		}
	case inSlot:
		return func(f *frame) uint64 {
			*address(f) = f.W[value.slot]
			return 0
		}
	}
	return func(f *frame) uint64 {
		word := value.code(f)
		*address(f) = word
		return 0
	}
}

func (c *compiler) update(e *ir.Update) statement {
	var before steps
	p := c.place(e.Place, c.has(e.Value, writes), &before)
	if p.inFrame() && !c.has(e.Value, writes) {
		old := operand{shape: inSlot, slot: p.offset.Word}
		return sequence(append(before, c.primInto(e.Op, old, c.operand(e.Value), e.At, old.slot))...)
	}
	value, address := c.word(e.Value), c.wordAddress(p, true, e.Place.Span())
	return sequence(append(before, updateWord(e.Op, value, address, c.site(e.At)))...)
}

func updateWord(op ir.Op, value wordCode, address func(*frame) *uint64, site *rt.Site) statement {
	switch op {
	case ir.AddInt:
		return func(f *frame) uint64 {
			by := value(f)
			*address(f) += by
			return 0
		}
	case ir.AddFloat:
		return func(f *frame) uint64 {
			by, word := value(f), address(f)
			*word = math.Float64bits(float(*word) + float(by))
			return 0
		}
	case ir.SubFloat:
		return func(f *frame) uint64 {
			by, word := value(f), address(f)
			*word = math.Float64bits(float(*word) - float(by))
			return 0
		}
	}
	return func(f *frame) uint64 {
		by, word := value(f), address(f)
		*word = apply(op, *word, by, f, site)
		return 0
	}
}
