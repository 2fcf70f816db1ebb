package batch

import (
	"slices"
	"strconv"

	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/kernel"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// maxFetchSize bounds the expression that a fetch is rebuilt as, in which nothing is shared.
const maxFetchSize = 200

// fetch is an expression without effects that means the same for every entity. It names only what
// is bound outside the loop, so the scalar evaluator can run it before the loop. If it faults
// there, the scalar evaluator gets the loop, and faults where it should.
type fetch struct {
	expr ir.Expr
	node *node // whose args are the nodes that expr was rebuilt from
	size int
	// root is the variable, global, resource or component that it reads, if it is one.
	root place
	// covered says that a larger fetch would fault if this one did.
	covered bool

	runs     bool
	compiled compiledFetch
}

type fetchKey struct {
	what     any
	operands string
	when     *node
}

// risk says whether a fetch may fault in programs that work, or take long, so that it must respect
// the tests around it.
type risk bool

const (
	safe  risk = false
	risky risk = true
)

func (f *fetch) rootedIn(root place) *fetch {
	f.root = root
	return f
}

func (f *fetch) binding() binding { return binding{extent: extent{typ: f.expr.Type()}, outer: f} }

// fetch returns the one fetch of what from the given operands.
func (t *translator) fetch(e ir.Expr, what any, operands []*node, r risk) *fetch {
	var ids []byte
	for _, n := range operands {
		ids = append(strconv.AppendInt(ids, int64(n.id), 10), ' ')
	}
	key := fetchKey{what, string(ids), t.constant(1)}
	if t.fetchIndex[key] == nil && (r == risky || slices.ContainsFunc(operands, isConditional)) {
		key.when = t.when
	}
	f := t.fetchIndex[key]
	if f == nil {
		f = &fetch{expr: e, size: 1}
		f.node = t.add(node{kind: fetched, fetch: f, mask: key.when, args: operands})
		t.fetchIndex[key], t.fetches = f, append(t.fetches, f)
	}
	return f
}

func isConditional(n *node) bool {
	return (n.kind == wordPart || n.kind == refPart) && n.x.mask.kind != constant
}

// parts returns the value at x in what f fetches. A total has new parts after each change.
func (t *translator) parts(f *fetch, x extent) value {
	part := func(k kind, index int) *node {
		return t.intern(node{kind: k, x: f.node, index: index, word: t.changesTo(f, k, index)})
	}
	return build(x.typ, func(i int) *node { return part(wordPart, x.word+i) }, func(i int) *node { return part(refPart, x.ref+i) })
}

func (t *translator) load(f *fetch) value { return t.parts(f, extent{typ: f.expr.Type()}) }

// hoist is the value of tryHoist. When there is none, it refuses e for the given reason.
func (t *translator) hoist(e ir.Expr, what any, args []ir.Expr, values []value, reason string, remake func([]ir.Expr) ir.Expr) value {
	if !t.reached() {
		return value{}
	}
	if f := t.tryHoist(what, args, values, safe, remake); f != nil {
		return t.load(f)
	}
	return t.refuse(e, "%s", reason)
}

// tryHoist fetches what remake builds of the values of args, which may hold nils.
// It returns nil if one of them differs between entities.
func (t *translator) tryHoist(what any, args []ir.Expr, values []value, r risk, remake func([]ir.Expr) ir.Expr) *fetch {
	var operands []*node
	var b rebuilder
	rebuilt := make([]ir.Expr, len(args))
	for i, arg := range args {
		if !values[i].isUniform() {
			return nil
		}
		if arg != nil {
			b.at = ir.Node{At: t.position(arg)}
			rebuilt[i] = b.value(values[i], arg.Type())
			operands = append(operands, values[i].all()...)
		}
	}
	if b.size > maxFetchSize {
		return nil
	}
	f := t.fetch(remake(rebuilt), what, operands, r)
	f.size = b.size + 1
	for _, n := range operands {
		if (n.kind == wordPart || n.kind == refPart) && n.x.mask == f.node.mask {
			n.x.fetch.covered = true
		}
	}
	return f
}

// rebuilder turns uniform nodes back into expressions.
type rebuilder struct {
	at   ir.Node
	size int
}

func (b *rebuilder) typed(typ *types.Type) ir.Node { return ir.Node{T: typ, At: b.at.At} }

func (b *rebuilder) value(v value, typ *types.Type) ir.Expr {
	switch {
	case typ.Kind == types.KindStruct || typ.Kind == types.KindEvents:
		whole := &ir.MakeStruct{Node: b.typed(typ)}
		for i := range typ.Fields() {
			field := extent{typ: typ}.field(i)
			whole.Fields = append(whole.Fields, b.value(v.slice(field), field.typ))
		}
		return whole
	case typ.Kind == types.KindOpaque:
		return &ir.Convert{Node: b.typed(typ), X: b.value(v, typ.Decl.Of)}
	case len(v.words)+len(v.refs) == 0:
		return &ir.Const{Node: b.typed(typ)}
	default:
		return b.leaf(v.all()[0], typ)
	}
}

func (b *rebuilder) leaf(n *node, typ *types.Type) ir.Expr {
	if n == nil {
		return nil
	}
	if b.size++; b.size > maxFetchSize || n.kind == constant {
		return &ir.Const{Node: b.typed(typ), Word: n.word}
	}
	if n.kind == uniformOp && n.op == kernel.Select {
		return &ir.If{Node: b.typed(typ), Test: b.leaf(n.mask, types.Bool), Then: b.leaf(n.x, typ), Else: b.leaf(n.y, typ)}
	}
	if n.kind == uniformOp {
		operand := operandType(ir.Op(n.op))
		return &ir.Prim{Node: b.typed(typ), Op: ir.Op(n.op), X: b.leaf(n.x, operand), Y: b.leaf(n.y, operand)}
	}
	b.size += n.x.fetch.size
	part := n.x.fetch.part(n.kind, n.index)
	if types.Identical(part.Type(), typ) {
		return part
	}
	return &ir.Convert{Node: b.typed(typ), X: part}
}

func operandType(op ir.Op) *types.Type {
	switch {
	case op == ir.Not:
		return types.Bool
	case op >= ir.AddFloat && op <= ir.Atan2, op == ir.FloatToInt, op >= ir.EqFloat:
		return types.Float
	default:
		return types.Int
	}
}

// part returns the expression, or the place, of one word or reference of f.
func (f *fetch) part(k kind, index int) (part ir.Expr) {
	leaves(extent{typ: f.expr.Type()}, f.expr, func(at extent, e ir.Expr) {
		if isWord := at.typ.Layout().Words > 0; k == wordPart && isWord && at.word == index || k == refPart && !isWord && at.ref == index {
			part = e
		}
	})
	return part
}
