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
	if both == nil {
		return false
	}
	(*out)[len(*out)-1], c.last = both, arithmeticStep{}
	return true
}

// sumOfProducts compiles a*b + c*d of slots, as dot and length give. It returns nil for anything else.
func (c *compiler) sumOfProducts(e *ir.Prim) wordCode {
	if e.Op != ir.AddFloat {
		return nil
	}
	a, b, first := c.productOfSlots(e.X)
	x, y, second := c.productOfSlots(e.Y)
	if !first || !second {
		return nil
	}
	return func(f *frame) uint64 {
		return rt.Float(num.MulFloat(float(*f.Word(a)), float(*f.Word(b))) + num.MulFloat(float(*f.Word(x)), float(*f.Word(y))))
	}
}

func (c *compiler) productOfSlots(e ir.Expr) (x, y int, ok bool) {
	product, isPrim := e.(*ir.Prim)
	if _, ready := c.ready[e]; ready || !isPrim || product.Op != ir.MulFloat {
		return 0, 0, false
	}
	left, first := c.slotOf(product.X)
	right, second := c.slotOf(product.Y)
	return left.Word, right.Word, first && second
}
