package kernel

import (
	"math"
	"math/bits"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/num"
)

// execute does one Instr that does not jump, in Go.
func (m *Machine) execute(in *Instr) {
	lanes := m.words[in.Mask.Index]
	switch op := in.Op; {
	case op.IsCompare():
		*m.Word(in.Dst) = lanes & compare(op, m.Vector(in.X)[:bits.Len64(lanes)], m.Vector(in.Y))
	case op < Move:
		x := m.Vector(in.X)
		y := x
		if in.Y.Class != None {
			y = m.Vector(in.Y)
		}
		compute(op, m.Vector(in.Dst)[:bits.Len64(lanes)], x, y, lanes)
	case op == Move:
		copy(m.Vector(in.Dst), m.Vector(in.X))
	case op == Select:
		copy(m.Vector(in.Dst), m.Vector(in.Y))
		store(m.Vector(in.Dst), m.Vector(in.X), lanes)
	case op == Store:
		store(m.Vector(in.Dst), m.Vector(in.X), lanes&m.live)
	case op.isFold():
		*m.Word(in.Dst) = fold(op, *m.Word(in.Dst), m.Vector(in.X), lanes&m.live)
	case op == Call:
		if in.Dst.Class == Mask {
			*m.Word(in.Dst) = 0
		}
		if lanes &= m.live; lanes != 0 {
			m.caller.Call(m, in, lanes)
		}
	default:
		*m.Word(in.Dst) = m.combine(in, lanes)
	}
}

func (m *Machine) combine(in *Instr, lanes uint64) uint64 {
	switch in.Op {
	case MaskAnd:
		return lanes & *m.Word(in.X)
	case MaskAndNot:
		return lanes &^ *m.Word(in.X)
	case MaskOr:
		return lanes | *m.Word(in.X)
	default:
		return lanes & (m.Sets[in.Target][m.lane/64] >> (m.lane % 64))
	}
}

func store(d, x []uint64, lanes uint64) {
	if lanes&(lanes+1) == 0 {
		copy(d[:bits.Len64(lanes)], x)
		return
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		i := bits.TrailingZeros64(lanes)
		d[i] = x[i]
	}
}

// floats, ints, holds and folded are inlined along with the function that they are given.

func floats(d, x, y []uint64, f func(a, b float64) float64) {
	for i := range d {
		d[i] = math.Float64bits(f(math.Float64frombits(x[i]), math.Float64frombits(y[i])))
	}
}

func ints(d, x, y []uint64, f func(a, b int64) int64) {
	for i := range d {
		d[i] = uint64(f(int64(x[i]), int64(y[i])))
	}
}

// compute does a cheap op in every lane of d, and a dear one only in the given lanes.
func compute(op Op, d, x, y []uint64, lanes uint64) {
	x, y = x[:len(d)], y[:len(d)]
	switch op {
	case AddFloat:
		floats(d, x, y, func(a, b float64) float64 { return a + b })
	case SubFloat:
		floats(d, x, y, func(a, b float64) float64 { return a - b })
	case MulFloat:
		floats(d, x, y, func(a, b float64) float64 { return num.MulFloat(a, b) })
	case DivFloat:
		floats(d, x, y, func(a, b float64) float64 { return a / b })
	case MinFloat:
		floats(d, x, y, func(a, b float64) float64 { return num.MinFloat(a, b) })
	case MaxFloat:
		floats(d, x, y, func(a, b float64) float64 { return num.MaxFloat(a, b) })
	case Sqrt:
		floats(d, x, y, func(a, _ float64) float64 { return math.Sqrt(a) })
	case Floor:
		floats(d, x, y, func(a, _ float64) float64 { return math.Floor(a) })
	case Ceil:
		floats(d, x, y, func(a, _ float64) float64 { return math.Ceil(a) })
	case Round:
		floats(d, x, y, func(a, _ float64) float64 { return num.Round(a) })
	default:
		computeWords(op, d, x, y, lanes)
	}
}

func computeWords(op Op, d, x, y []uint64, lanes uint64) {
	x, y = x[:len(d)], y[:len(d)]
	switch op {
	case AddInt:
		ints(d, x, y, func(a, b int64) int64 { return a + b })
	case SubInt:
		ints(d, x, y, func(a, b int64) int64 { return a - b })
	case MulInt:
		ints(d, x, y, func(a, b int64) int64 { return a * b })
	case MinInt:
		ints(d, x, y, func(a, b int64) int64 { return min(a, b) })
	case MaxInt:
		ints(d, x, y, func(a, b int64) int64 { return max(a, b) })
	case BitAnd:
		ints(d, x, y, func(a, b int64) int64 { return a & b })
	case BitOr:
		ints(d, x, y, func(a, b int64) int64 { return a | b })
	case BitXor:
		ints(d, x, y, func(a, b int64) int64 { return a ^ b })
	case BitShl:
		ints(d, x, y, func(a, b int64) int64 { return num.Shl(a, b) })
	case BitShr:
		ints(d, x, y, func(a, b int64) int64 { return num.Shr(a, b) })
	case IntToFloat:
		ints(d, x, y, func(a, _ int64) int64 { return int64(math.Float64bits(float64(a))) })
	case FloatToInt:
		ints(d, x, y, func(a, _ int64) int64 { return int64(math.Float64frombits(uint64(a))) })
	case Mix:
		ints(d, x, y, func(a, _ int64) int64 { return int64(core.Mix(uint64(a))) })
	default:
		for ; lanes != 0; lanes &= lanes - 1 {
			i := bits.TrailingZeros64(lanes)
			if op == MulHigh {
				d[i], _ = bits.Mul64(x[i], y[i])
			} else {
				d[i], _ = num.Apply(ir.Op(op), x[i], y[i])
			}
		}
	}
}

func holds(x, y []uint64, f func(a, b uint64) bool) (lanes uint64) {
	for i := len(x) - 1; i >= 0; i-- {
		lanes = lanes*2 + num.Bool(f(x[i], y[i]))
	}
	return lanes
}

// compare returns the lanes of x in which op holds, and junk above them.
func compare(op Op, x, y []uint64) uint64 {
	y = y[:len(x)]
	switch op {
	case EqWord:
		return holds(x, y, func(a, b uint64) bool { return a == b })
	case LtInt:
		return holds(x, y, func(a, b uint64) bool { return int64(a) < int64(b) })
	case EqFloat:
		return holds(x, y, func(a, b uint64) bool { return math.Float64frombits(a) == math.Float64frombits(b) })
	case LtFloat:
		return holds(x, y, func(a, b uint64) bool { return math.Float64frombits(a) < math.Float64frombits(b) })
	case LeFloat:
		return holds(x, y, func(a, b uint64) bool { return math.Float64frombits(a) <= math.Float64frombits(b) })
	case NeWord:
		return ^compare(EqWord, x, y)
	case NeFloat:
		return ^compare(EqFloat, x, y)
	case GeInt:
		return ^compare(LtInt, x, y)
	default:
		mirror, _ := op.mirror()
		return compare(mirror, y, x)
	}
}

func folded[T int64 | float64](total T, x []uint64, lanes uint64, f func(total T, word uint64) T) T {
	for ; lanes != 0; lanes &= lanes - 1 {
		total = f(total, x[bits.TrailingZeros64(lanes)])
	}
	return total
}

func fold(op Op, total uint64, x []uint64, lanes uint64) uint64 {
	n, f := int64(total), math.Float64frombits(total)
	switch op {
	case FoldAddInt:
		return uint64(folded(n, x, lanes, func(t int64, w uint64) int64 { return t + int64(w) }))
	case FoldMinInt:
		return uint64(folded(n, x, lanes, func(t int64, w uint64) int64 { return min(t, int64(w)) }))
	case FoldMaxInt:
		return uint64(folded(n, x, lanes, func(t int64, w uint64) int64 { return max(t, int64(w)) }))
	case FoldAddFloat:
		f = folded(f, x, lanes, func(t float64, w uint64) float64 { return t + math.Float64frombits(w) })
	case FoldMinFloat:
		f = folded(f, x, lanes, func(t float64, w uint64) float64 { return num.MinFloat(t, math.Float64frombits(w)) })
	default:
		f = folded(f, x, lanes, func(t float64, w uint64) float64 { return num.MaxFloat(t, math.Float64frombits(w)) })
	}
	return math.Float64bits(f)
}
