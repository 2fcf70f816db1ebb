package batch

import (
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// littleData is the most elements that a call may handle for entities that might not reach it.
const littleData = 256

// isCostly reports whether the time that e takes grows with its data.
func isCostly(e *ir.Intrinsic) bool {
	switch e.Builtin.Name {
	case "len", "empty?", "first", "last":
		return false
	case "contains?":
		return e.Args[0].Type().Kind != types.KindMap
	default:
		return isUnbounded(e.T) || slices.ContainsFunc(e.Args, func(arg ir.Expr) bool { return isUnbounded(arg.Type()) })
	}
}

func isUnbounded(typ *types.Type) bool {
	kind := typ.Kind
	return kind == types.KindVec || kind == types.KindMap || kind == types.KindStr || kind == types.KindStruct && typ.Layout().Refs > 0
}

// hasLittleData returns a uniform bool that says whether a costly call of uniform args is cheap.
func (t *translator) hasLittleData(e *ir.Intrinsic, args []value) *node {
	isRange, little := e.Builtin.Name == "range", t.constant(1)
	if !isRange && isUnbounded(e.T) {
		return t.constant(0)
	}
	atMost := func(n *node, limit int64) { little = t.both(little, t.apply(ir.LeInt, n, t.constant(uint64(limit)))) }
	for i, arg := range e.Args {
		switch typ := arg.Type(); {
		case isRange && typ.Kind == types.KindInt:
			atMost(args[i].words[0], littleData)
			atMost(t.apply(ir.BitNot, args[i].words[0], nil), littleData)
		case typ.Kind == types.KindVec && !isUnbounded(typ.Elem):
			atMost(t.length(args[i].refs[0]), littleData)
		case isRange || isUnbounded(typ):
			return t.constant(0)
		}
	}
	return little
}
