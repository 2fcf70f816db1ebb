package eval

import (
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/num"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// arithmeticStep is an operation that was added to a list of steps, which then had that length.
type arithmeticStep struct {
	list   *steps
	length int
	op     ir.Op
	x, y   operand
	to     int
}

// joinLastStep makes one step of two alike, as vector arithmetic gives, and reports whether it did.
func (c *compiler) joinLastStep(op ir.Op, x, y operand, to int, out *steps) bool {
	last := c.last
	if last.list != out || last.length != len(*out) || last.op != op || last.x.shape != x.shape || last.y.shape != y.shape {
		return false
	}
	both := arithmeticTwice(op, last.x, last.y, last.to, x, y, to)
	first, firstIs := scaledSumOf(op, last.x, last.y, last.to)
	if second, ok := scaledSumOf(op, x, y, to); ok && firstIs {
		both = func(f *frame) uint64 {
			first.run(f)
			second.run(f)
			return 0
		}
	}
	if both == nil {
		return false
	}
	(*out)[len(*out)-1], c.last = both, arithmeticStep{}
	return true
}

// term is the product or the quotient of two floats in slots.
type term struct {
	x, y    int
	divides bool
}

// termOf returns nil unless e is a term.
func (c *compiler) termOf(e ir.Expr) *term {
	prim, ok := e.(*ir.Prim)
	if !ok || prim.Op != ir.MulFloat && prim.Op != ir.DivFloat || c.has(e, stops) {
		return nil
	}
	x, first := c.slotOf(prim.X)
	y, second := c.slotOf(prim.Y)
	if !first || !second {
		return nil
	}
	return &term{x.Word, y.Word, prim.Op == ir.DivFloat}
}

// sumOfProducts compiles what dot and length give. It returns nil for anything else.
//
//go:noinline
func sumOfProducts(op ir.Op, left, right *term) wordCode {
	if op != ir.AddFloat || left == nil || right == nil || left.divides || right.divides {
		return nil
	}
	a, b, x, y := left.x, left.y, right.x, right.y
	return func(f *frame) uint64 {
		return rt.Float(num.MulFloat(float(*f.Word(a)), float(*f.Word(b))) + num.MulFloat(float(*f.Word(x)), float(*f.Word(y))))
	}
}

// scaledSum stores a slot plus or minus a term.
type scaledSum struct {
	term
	to, from  int
	subtracts bool
}

func scaledSumOf(op ir.Op, x, y operand, to int) (*scaledSum, bool) {
	if op != ir.AddFloat && op != ir.SubFloat || x.shape != inSlot || y.term == nil {
		return nil, false
	}
	return &scaledSum{*y.term, to, x.slot, op == ir.SubFloat}, true
}

func (s *scaledSum) run(f *frame) {
	value, by := float(*f.Word(s.x)), float(*f.Word(s.y))
	if s.divides {
		value /= by
	} else {
		value = num.MulFloat(value, by)
	}
	if s.subtracts {
		value = -value
	}
	*f.Word(s.to) = rt.Float(float(*f.Word(s.from)) + value)
}
