package kernel

import (
	"slices"
	"unsafe"

	"github.com/ecslisp/ecslisp/ecs/core"
)

// step is one instruction of threaded code. Its operands are byte offsets into the Machine's
// addresses or words.
type step struct {
	handler         uintptr
	dst, x, y, mask uint32
	jump            int32 // in bytes, from this step
	index, source   int32 // its own place, and that of its Instr
}

// form says where a handler finds its operands: in the accumulator, a vector or a scalar.
type form uint8

const (
	formPlain  form = iota // as the op needs, and all vectors in memory
	formAcc                // the accumulator alone
	formVec                // x
	formScalar             // x
	formAccVec             // the accumulator, then y
	formAccScalar
	formVecAcc // y, then the accumulator
	formScalarAcc
	formVecVec // x, then y
	formVecScalar
	formAccAcc
)

type handler struct {
	address  uintptr
	op, form uint32
}

// threader turns three-address code into steps for the accumulator.
type threader struct {
	*Code
	handlers []handler
	held     [2]Reg // the registers whose lanes the accumulator holds
	source   int
	reads    []int  // how often each Temp is read
	inMemory []bool // whether it is ever read from memory
	isTarget []bool
}

func (c *Code) thread() {
	t := &threader{
		Code: c, handlers: handlers(),
		reads: make([]int, c.Temps), inMemory: make([]bool, c.Temps), isTarget: make([]bool, len(c.Code)+1),
	}
	for i := range c.Code {
		in := &c.Code[i]
		in.Vectors(func(r *Reg) {
			if r.Class == Temp {
				t.reads[r.Index]++
			}
		})
		if in.Op == Skip || in.Op == Repeat {
			t.isTarget[in.Target] = true
		}
	}
	t.pass() // finds the Temps that must be spilled
	t.pass()
}

func (t *threader) pass() {
	t.steps, t.held = t.steps[:0], [2]Reg{}
	starts := make([]int, len(t.Code.Code)+1)
	for t.source = 0; t.source < len(t.Code.Code); t.source++ {
		starts[t.source] = len(t.steps)
		if t.isTarget[t.source] {
			t.held = [2]Reg{}
		}
		if !t.mulAdd() {
			t.instr(t.Code.Code[t.source])
		}
	}
	starts[t.source] = len(t.steps)
	for i, s := range t.steps {
		if in := &t.Code.Code[s.source]; in.Op == Skip || in.Op == Repeat {
			t.steps[i].jump = int32((starts[in.Target] - i) * int(unsafe.Sizeof(s)))
		}
	}
	t.emit(opNextBlock, formPlain, step{})
}

func (t *threader) instr(in Instr) {
	switch {
	case in.Op >= MaskAnd && in.Op < Call:
		s := step{dst: t.word(in.Dst), x: t.word(in.X), mask: t.word(in.Mask)}
		if in.Op == MaskSet {
			s.x = uint32(in.Target) * uint32(unsafe.Sizeof(core.Bits{}))
		}
		t.emit(in.Op, formPlain, s)
	case in.Op == Move:
		t.load(in.X)
		t.define(in.Dst)
	case in.Op == Store:
		t.store(in)
	case in.Op == Select:
		t.choose(in)
	case in.Op == FoldAddInt && in.X.Class == Scalar:
		t.emit(in.Op, formScalar, step{dst: t.word(in.Dst), x: t.word(in.X), mask: t.word(in.Mask)})
	case t.has(in.Op, formAcc):
		t.load(in.X)
		t.finish(in, formAcc, step{})
	case t.has(in.Op, formAccVec):
		t.binary(in)
	default:
		t.throughMemory(in)
	}
}

func (t *threader) store(in Instr) {
	t.load(in.X)
	t.emit(Store, formAcc, step{dst: t.vector(in.Dst), mask: t.word(in.Mask)})
	t.held[1] = Reg{}
	if in.Mask == Live {
		t.held[1] = in.Dst
	} else if t.held[0] == in.Dst {
		t.held[0] = Reg{}
	}
}

// choose blends the operand that the accumulator lacks into it. The step's x inverts the mask.
func (t *threader) choose(in Instr) {
	base, other, invert := in.Y, in.X, uint32(0)
	if t.holds(in.X) {
		base, other, invert = in.X, in.Y, ^uint32(0)
	}
	t.load(base)
	y, scalar := t.operand(other)
	t.finish(in, formAccVec+scalar, step{x: invert, y: y})
}

func (t *threader) binary(in Instr) {
	if mirror, ok := in.Op.mirror(); ok && !t.holds(in.X) && (t.holds(in.Y) || in.X.Class == Scalar) {
		in.Op, in.X, in.Y = mirror, in.Y, in.X
	}
	if in.X == in.Y && t.has(in.Op, formAccAcc) && t.holds(in.X) {
		t.finish(in, formAccAcc, step{})
		return
	}
	if !t.holds(in.X) && t.holds(in.Y) {
		y, scalar := t.operand(in.X)
		t.finish(in, formVecAcc+scalar, step{y: y})
		return
	}
	y, scalar := t.operand(in.Y)
	if !t.holds(in.X) && in.X.Class != Scalar && t.has(in.Op, formVecVec+scalar) {
		t.held = [2]Reg{in.X}
		t.finish(in, formVecVec+scalar, step{x: t.read(in.X), y: y})
		return
	}
	t.load(in.X)
	t.finish(in, formAccVec+scalar, step{y: y})
}

// mulAdd joins a product to the sum that follows it, when the other term is in the accumulator.
func (t *threader) mulAdd() bool {
	code := t.Code.Code[t.source:]
	if len(code) < 2 || code[0].Op != MulFloat || code[1].Op != AddFloat || t.isTarget[t.source+1] {
		return false
	}
	mul, add := code[0], code[1]
	if add.X == mul.Dst {
		add.X, add.Y = add.Y, add.X
	}
	if mul.X.Class == Scalar {
		mul.X, mul.Y = mul.Y, mul.X
	}
	if add.Y != mul.Dst || t.reads[mul.Dst.Index] != 1 || !t.holds(add.X) || mul.X.Class == Scalar {
		return false
	}
	y, scalar := t.operand(mul.Y)
	add.Op = opMulAdd
	t.finish(add, formVecVec+scalar, step{x: t.read(mul.X), y: y})
	t.source++
	return true
}

// throughMemory emits a step that may yield to the portable twin, or one that always does.
func (t *threader) throughMemory(in Instr) {
	in.Vectors(func(r *Reg) { t.read(*r) })
	t.held = [2]Reg{}
	if !t.has(in.Op, formPlain) {
		t.emit(opYield, formPlain, step{})
		return
	}
	s := step{dst: t.word(in.Dst), x: t.vector(in.X), y: t.vector(in.X), mask: t.word(in.Mask)}
	if in.Dst.Class == Temp {
		s.dst = t.vector(in.Dst)
	}
	if in.Y.Class != None {
		s.y = t.vector(in.Y)
	}
	t.emit(in.Op, formPlain, s)
}

// finish emits the step that gives in its result: a word, or new lanes in the accumulator.
func (t *threader) finish(in Instr, f form, s step) {
	s.mask, s.dst = t.word(in.Mask), t.word(in.Dst)
	t.emit(in.Op, f, s)
	if in.Dst.Class == Temp {
		t.define(in.Dst)
	}
}

func (t *threader) define(r Reg) {
	t.held = [2]Reg{r}
	if t.inMemory[r.Index] {
		t.emit(opSpill, formAcc, step{dst: t.vector(r)})
	}
}

func (t *threader) load(r Reg) {
	if !t.holds(r) {
		x, scalar := t.operand(r)
		t.emit(opLoad, formVec+scalar, step{x: x})
		t.held = [2]Reg{r}
	}
}

func (t *threader) holds(r Reg) bool { return t.held[0] == r || t.held[1] == r }

// operand returns r's offset, and what to add to a form for a vector to get the form for r.
func (t *threader) operand(r Reg) (uint32, form) {
	if r.Class == Scalar {
		return t.word(r), formScalar - formVec
	}
	return t.read(r), 0
}

func (t *threader) read(r Reg) uint32 {
	if r.Class == Temp {
		t.inMemory[r.Index] = true
	}
	t.needSpread(r)
	return t.vector(r)
}

func (t *threader) vector(r Reg) uint32 { return uint32(t.vectorIndex(r)) * 8 }
func (t *threader) word(r Reg) uint32   { return uint32(t.wordIndex(r)) * 8 }

func (t *threader) find(op Op, f form) int {
	return slices.IndexFunc(t.handlers, func(h handler) bool { return h.op == uint32(op) && h.form == uint32(f) })
}

func (t *threader) has(op Op, f form) bool { return t.find(op, f) >= 0 }

func (t *threader) emit(op Op, f form, s step) {
	s.handler, s.index, s.source = t.handlers[t.find(op, f)].address, int32(len(t.steps)), int32(t.source)
	t.steps = append(t.steps, s)
}
