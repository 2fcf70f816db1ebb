package batch

import (
	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/kernel"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// element says how the elements of a collection are laid out.
type element struct {
	layout *data.Type
	inMap  bool
}

// resolvable reports whether the run can find the reference for each lane.
func resolvable(ref *node) bool {
	return ref.kind == refPart || ref.kind == refColumn || ref.kind == refElement
}

// ask returns the answer of a job about x, which may be nil, in the current lanes.
func (t *translator) ask(j *job, x *node) *node {
	n := node{kind: laneOp, op: kernel.Call, job: j, x: x, guard: t.lanes, isMask: j.task >= isAlive}
	for _, ref := range [...]*node{j.ref, j.other} {
		for ; ref != nil && ref.kind == refElement; ref = ref.x {
			n.args = append(n.args, ref.y)
		}
	}
	return t.add(n)
}

func (t *translator) length(collection *node) *node {
	if collection.kind == refPart {
		return t.intern(node{kind: vecLength, x: collection})
	}
	return t.ask(&job{task: lengthOf, ref: collection}, nil)
}

// elementAt returns the element of a Vec, or the value in a Map, at a position that it has.
func (t *translator) elementAt(collection *node, typ *types.Type, position *node) value {
	of := element{typ.Elem.Layout(), typ.Kind == types.KindMap}
	return build(typ.Elem,
		func(i int) *node {
			return t.ask(&job{task: elementWord, ref: collection, element: of, word: i}, position)
		},
		func(i int) *node {
			return t.add(node{kind: refElement, x: collection, y: position, index: i, element: of})
		})
}

func (t *translator) index(e *ir.Index) value {
	exprs := []ir.Expr{e.X, e.Key, e.Default}
	args, ok := t.exprs(exprs...)
	if !ok {
		return value{}
	}
	if f := t.tryHoist("get", exprs, args, risky, func(args []ir.Expr) ir.Expr {
		return &ir.Index{Node: e.Node, X: args[0], Key: args[1], Default: args[2]}
	}); f != nil {
		return t.load(f)
	}
	collection := t.followed(e.X, args[0])
	if collection == nil {
		return value{}
	}
	if len(args[1].words) != 1 || len(args[1].refs) != 0 {
		return t.refuse(e, "it looks up a key that is not one number, enum or entity")
	}
	position, found := t.find(collection, e.X.Type(), t.asWord(args[1].words[0]))
	read := func() value { return t.elementAt(collection, e.X.Type(), position) }
	if e.Default != nil {
		return t.orDefault(found, args[2], read)
	}
	t.require(found)
	return read()
}

func (t *translator) find(collection *node, typ *types.Type, key *node) (position, found *node) {
	zero := t.constant(0)
	if typ.Kind == types.KindMap {
		position = t.ask(&job{task: mapPosition, ref: collection}, key)
		return position, t.apply(ir.GeInt, position, zero)
	}
	return key, t.both(t.apply(ir.GeInt, key, zero), t.apply(ir.LtInt, key, t.length(collection)))
}
