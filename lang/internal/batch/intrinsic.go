package batch

import (
	"math"
	"slices"
	"strconv"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/kernel"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// observing are the effects of a builtin that changes nothing.
const observing = ir.AsksEntities | ir.AsksStopped | ir.ReadsWorld | ir.Faults

func (t *translator) intrinsic(e *ir.Intrinsic) value {
	switch e.Builtin.Name {
	case "push!":
		return t.push(e)
	case "rand", "rand-range", "rand-int", "rand-normal", "rand-nth":
		return t.draw(e)
	case "put!", "%set-at!":
		return t.put(e)
	case "remove!":
		return t.remove(e)
	}
	if !observes(e) {
		return t.refuseBuiltin(e)
	}
	args, ok := t.exprs(e.Args...)
	if !ok {
		return value{}
	}
	hoisted := func() value { return t.hoistBuiltin(e, args) }
	if !isCostly(e) || t.isAllOrNone(t.lanes) || slices.ContainsFunc(args, func(v value) bool { return !v.isUniform() }) {
		return hoisted()
	}
	// Perhaps no entity will make this call, so it is made before the loop only if that is cheap.
	return t.branch(wordValue(t.hasLittleData(e, args)), hoisted, func() value { return t.refuseBuiltin(e) })
}

func (t *translator) hoistBuiltin(e *ir.Intrinsic, args []value) value {
	if f := t.tryHoist(builtinName(e), e.Args, args, risk(e.Builtin.Effects&ir.Faults != 0 || isCostly(e)), func(args []ir.Expr) ir.Expr {
		return &ir.Intrinsic{Node: e.Node, Builtin: e.Builtin, Overload: e.Overload, Args: args, Keys: e.Keys}
	}); f != nil {
		return t.load(f)
	}
	return t.observe(e, args)
}

// observes reports whether e gives a value, and nothing could tell how often it ran.
func observes(e *ir.Intrinsic) bool {
	for _, arg := range e.Args {
		if _, ok := arg.(*ir.Alias); ok {
			return false
		}
	}
	switch e.T.Kind {
	case types.KindNil, types.KindNever, types.KindWorld, types.KindStage, types.KindSystem:
		return e.Builtin.Name == "use-cap!" || e.Builtin.Name == "world"
	case types.KindWriteCap:
		return true
	default:
		return e.Builtin.Effects&^observing == 0 && e.Builtin.Access != ir.WriteAccess
	}
}

func builtinName(e *ir.Intrinsic) string {
	name := e.Builtin.Name + " " + e.T.String()
	for _, key := range e.Keys {
		name += " " + strconv.Itoa(key.ID)
	}
	for _, arg := range e.Args {
		name += " " + arg.Type().String()
	}
	return name
}

func (t *translator) refuseBuiltin(e *ir.Intrinsic) value {
	if name := e.Builtin.Name; name[0] != '%' {
		return t.refuse(e, "it calls %s for each entity", name)
	}
	return t.refuse(e, "this form has no column operation")
}

// observe translates a builtin whose arguments differ between entities.
func (t *translator) observe(e *ir.Intrinsic, args []value) value {
	switch e.Builtin.Name {
	case "has?", "%has-at?", "alive?":
		return t.has(e, args)
	case "len", "empty?", "first", "last", "contains?", "index-of":
		return t.inspect(e, args)
	case "parent":
		if !t.inOwnWorld(e, args[0]) {
			return value{}
		}
		return wordValue(t.ask(&job{task: parentOf}, args[1].words[0]))
	default:
		return t.refuseBuiltin(e)
	}
}

func (t *translator) has(e *ir.Intrinsic, args []value) value {
	at := args[1].words[0]
	own := t.isOwn(at, e.Args[1].Type())
	switch {
	case !t.inOwnWorld(e, args[0]):
		return value{}
	case len(e.Keys) == 0 && own:
		return wordValue(t.constant(1))
	case len(e.Keys) == 0:
		return wordValue(t.ask(&job{task: isAlive}, at))
	case own && e.Keys[0].Role == ir.RoleComponent:
		return wordValue(t.present(t.own(e.Keys[0])))
	case e.Builtin.Name == "has?":
		t.others = append(t.others, foreignRead{key: e.Keys[0]})
		return wordValue(t.ask(&job{task: hasComponent, key: e.Keys[0]}, at))
	default:
		return t.refuseBuiltin(e)
	}
}

// put is a plain write when the loop's own entity has the component already.
func (t *translator) put(e *ir.Intrinsic) value {
	args, ok := t.exprs(e.Args...)
	if !ok {
		return value{}
	}
	if !t.isOwn(args[1].words[0], e.Args[1].Type()) {
		return t.refuse(e, "it sets another entity's %s", e.Keys[0].Name)
	}
	for _, key := range t.each.Without {
		if key == e.Keys[0] {
			return t.refuse(e, "it adds %s", key.Name)
		}
	}
	if t.inOwnWorld(e, args[0]) {
		c := t.own(e.Keys[0])
		c.written = true
		t.require(t.present(c))
		t.write(e, c.place, args[2])
	}
	return value{}
}

// remove does nothing when the loop's own entity lacks the component.
func (t *translator) remove(e *ir.Intrinsic) value {
	args, ok := t.exprs(e.Args...)
	if !ok {
		return value{}
	}
	key := e.Keys[0]
	if key.Role != ir.RoleComponent || !t.isOwn(args[1].words[0], e.Args[1].Type()) || t.own(key).matched {
		return t.refuseBuiltin(e)
	}
	if t.inOwnWorld(e, args[0]) {
		t.own(key).removed = true
		t.bail(t.present(t.own(key)))
	}
	return value{}
}

func (t *translator) draw(e *ir.Intrinsic) value {
	args, ok := t.exprs(e.Args...)
	if !ok {
		return value{}
	}
	switch e.Builtin.Name {
	case "rand":
		return wordValue(t.drawFloat())
	case "rand-range":
		low, high := args[0].words[0], args[1].words[0]
		return wordValue(t.apply(ir.AddFloat, low, t.apply(ir.MulFloat, t.apply(ir.SubFloat, high, low), t.drawFloat())))
	case "rand-int":
		return wordValue(t.drawInt(args[0].words[0]))
	case "rand-nth":
		if vec := t.followed(e.Args[0], args[0]); vec != nil {
			return t.elementAt(vec, e.Args[0].Type(), t.drawInt(t.length(vec)))
		}
		return value{}
	default:
		u := t.apply(ir.SubFloat, t.float(1), t.drawFloat())
		radius := t.apply(ir.Sqrt, t.apply(ir.MulFloat, t.float(-2), t.apply(ir.Log, u, nil)), nil)
		angle := t.apply(ir.MulFloat, t.float(2*math.Pi), t.drawFloat())
		return wordValue(t.apply(ir.MulFloat, radius, t.apply(ir.Cos, angle, nil)))
	}
}

// advance, drawFloat and drawInt follow the methods of core.Rand.
func (t *translator) advance() *node {
	t.set(t.random, t.apply(ir.AddInt, t.get(t.random), t.constant(core.Gamma)))
	return t.get(t.random)
}

func (t *translator) drawFloat() *node { return t.compute(kernel.MixFloat, t.advance(), nil) }

func (t *translator) drawInt(limit *node) *node {
	t.require(t.apply(ir.GtInt, limit, t.constant(0)))
	return t.compute(kernel.MulHigh, t.compute(kernel.Mix, t.advance(), nil), limit)
}
