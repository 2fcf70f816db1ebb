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

// ask returns the answer of a job about x, which may be nil, and any more words, in the current lanes.
func (t *translator) ask(j *job, x *node, more ...*node) *node {
	n := node{kind: laneOp, op: kernel.Call, job: j, x: x, guard: t.lanes, isMask: j.task >= isAlive}
	for _, ref := range [...]*node{j.ref, j.other} {
		for ; ref != nil && ref.kind == refElement; ref = ref.x {
			n.args = append(n.args, ref.y)
		}
	}
	for _, word := range more {
		n.args = append(n.args, t.asWord(word))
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
	position, found := t.find(e, collection, args[1])
	if !t.reached() {
		return value{}
	}
	read := func() value { return t.elementAt(collection, e.X.Type(), position) }
	if e.Default != nil {
		return t.orDefault(found, args[2], read)
	}
	t.require(found)
	return read()
}

func (t *translator) find(e *ir.Index, collection *node, key value) (position, found *node) {
	if typ := e.X.Type(); typ.Kind == types.KindMap {
		position = t.search(e, collection, typ, key)
		return position, t.isPosition(position)
	}
	position = key.words[0]
	return position, t.both(t.isPosition(position), t.apply(ir.LtInt, position, t.length(collection)))
}

func (t *translator) isPosition(n *node) *node { return t.apply(ir.GeInt, n, t.constant(0)) }

// inspect translates a builtin that only looks at the Vec or Map that is its first argument.
func (t *translator) inspect(e *ir.Intrinsic, args []value) value {
	collection, typ, zero := t.followed(e.Args[0], args[0]), e.Args[0].Type(), t.constant(0)
	if collection == nil {
		return value{}
	}
	switch name := e.Builtin.Name; name {
	case "len":
		return wordValue(t.length(collection))
	case "empty?":
		return wordValue(t.apply(ir.EqWord, t.length(collection), zero))
	case "index-of":
		return wordValue(t.search(e, collection, typ, args[1]))
	case "contains?":
		return wordValue(t.isPosition(t.search(e, collection, typ, args[1])))
	default:
		last := t.apply(ir.SubInt, t.length(collection), t.constant(1))
		if t.require(t.isPosition(last)); name == "first" {
			return t.elementAt(collection, typ, zero)
		}
		return t.elementAt(collection, typ, last)
	}
}
