package engine

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/ecslisp/ecslisp/ecs"
	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// callable is a script function that is ready to be called from Go.
type callable struct {
	function *rt.Function
	params   []*data.Type
	result   *data.Type
	spare    callFrame // for a call from the host, of which there is one at a time
}

type callFrame struct {
	args   []data.Value
	result data.Value
}

func newCallable(p *program, fn *ir.Func) *callable {
	c := &callable{function: p.code.Function(fn), result: fn.Result.Layout()}
	for _, param := range fn.Params {
		c.params = append(c.params, param.Type.Layout())
	}
	c.spare = c.newFrame()
	return c
}

func (c *callable) newFrame() callFrame {
	frame := callFrame{result: data.NewValue(c.result)}
	for _, param := range c.params {
		frame.args = append(frame.args, data.NewValue(param))
	}
	return frame
}

// Call calls a script's function with Go values.
func (e *Engine) Call(ctx context.Context, name string, args []any) (result any, err error) {
	err = e.enter(ctx, func(t *rt.Thread, from caller) (failure *Failure) {
		result, failure = e.call(t, from, name, args)
		return failure
	})
	return result, err
}

func (e *Engine) call(t *rt.Thread, from caller, name string, args []any) (any, *Failure) {
	c, failure := e.callable(t.Context(), name, args)
	if failure != nil {
		return nil, failure
	}
	fn := c.function.IR
	if len(args) != len(c.params) {
		return nil, failf(diag.ArgumentCount, "%s takes %s, but was called with %d", name, diag.Plural(len(c.params), "argument"), len(args)).at(fn.Span)
	}
	frame := c.spare
	if from != fromHost {
		frame = c.newFrame()
	}
	if from == fromPure && !isPure(&fn.Needs) {
		return nil, misuse("a pure host function cannot call %s, which is not pure", name).hint("register it without lang.Pure")
	}
	defer frame.clear()
	for i, arg := range args {
		if err := e.importArgument(t, arg, fn.Params[i].Type, c.params[i], frame.args[i]); err != nil {
			return nil, failf(diag.TypeMismatch, "argument %d of %s: %v", i+1, name, err).at(fn.Span)
		}
	}
	t.Call(c.function, frame.args, frame.result)
	return e.export(t, c.result, frame.result)
}

func (f callFrame) clear() {
	clear(f.result.Refs)
	for _, arg := range f.args {
		clear(arg.Refs)
	}
}

func isPure(needs *ir.Needs) bool {
	for _, g := range needs.ReadsGlobals {
		if g.Mut {
			return false
		}
	}
	return len(needs.Reads)+len(needs.Writes)+len(needs.WritesGlobals) == 0 && needs.Effects&^ir.Faults == 0
}

func (e *Engine) importArgument(t *rt.Thread, arg any, static *types.Type, layout *data.Type, into data.Value) error {
	if static.Kind != types.KindWorld {
		return e.bridge.Import(arg, layout, into, t)
	}
	if w, _ := arg.(*ecs.World); w != e.World() {
		return fmt.Errorf("expected the engine's own World, got %T", arg)
	}
	into.Refs[0] = e.machine.World.Ref()
	return nil
}

func (e *Engine) export(t *rt.Thread, layout *data.Type, v data.Value) (any, *Failure) {
	result, err := e.bridge.Export(layout, v, t)
	if err != nil {
		return nil, misuse("the result cannot be handed to Go: %v", err).because(err)
	}
	return result, nil
}

// callable finds what a name means when it is called with args.
func (e *Engine) callable(ctx context.Context, name string, args []any) (*callable, *Failure) {
	p := e.program
	if p == nil {
		return nil, failf(diag.Unbound, "there is no function %s, because nothing has been loaded", name)
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	if c := p.callables[name]; c != nil {
		return c, nil
	}
	if p.callables == nil {
		p.callables = map[string]*callable{}
	}
	if fn := p.Named[name]; fn != nil && !fn.Extern {
		p.callables[name] = newCallable(p, fn)
		return p.callables[name], nil
	}
	return e.instance(ctx, name, args)
}

// callerName is the function that stands for a call from Go.
const callerName = "call-from-go"

// instance wraps a call of anything else, such as a generic function or a def that holds one,
// in a function whose parameters have the types of args.
func (e *Engine) instance(ctx context.Context, name string, args []any) (*callable, *Failure) {
	if !isName(name) {
		return nil, failf(diag.Unbound, "%q is not the name of a function", name)
	}
	var params, names strings.Builder
	for i, arg := range args {
		typeText, err := e.typeTextOf(arg)
		if err != nil {
			return nil, failf(diag.TypeMismatch, "argument %d of %s: %v", i+1, name, err)
		}
		fmt.Fprintf(&params, " argument-%d : %s", i+1, typeText)
		fmt.Fprintf(&names, " argument-%d", i+1)
	}
	text := fmt.Sprintf("(defn %s [%s] (%s%s))", callerName, strings.TrimSpace(params.String()), name, &names)
	if c := e.program.callables[text]; c != nil {
		return c, nil
	}
	d, side, failure := e.compileEntry(ctx, "<call>", text)
	if failure != nil {
		return nil, failure
	}
	if !e.shareCells(d, side) {
		return nil, misuse("this call of %s would change the type of a global", name).hint("give that global a type in its def")
	}
	e.program.callables[text] = newCallable(side, side.Named[callerName])
	return e.program.callables[text], nil
}

func (e *Engine) typeTextOf(arg any) (string, error) {
	goType := reflect.TypeOf(arg)
	switch {
	case arg == nil:
		return "nil", nil
	case goType == reflect.TypeFor[*ecs.World]():
		return "World", nil
	case goType.Kind() == reflect.Pointer:
		goType = goType.Elem()
	}
	t, err := data.TypeOfGo(goType)
	if err != nil {
		return "", err
	}
	return t.String(), nil
}

// RunMain calls main, if there is one, and returns the int that it gives.
func (e *Engine) RunMain(ctx context.Context) (status int, err error) {
	err = e.between(ctx, "run main", func(t *rt.Thread) *Failure {
		main := e.program.definition("main")
		if main == nil || !e.program.hasFunction("main") {
			return nil
		}
		if fn := e.program.Named["main"]; fn == nil || len(fn.Params) > 0 {
			return failf(diag.ArgumentCount, "main must take no parameters").at(main.Span).hint("the command line is in args")
		}
		result, failure := e.call(t, fromHost, "main", nil)
		if n, isInt := result.(int64); isInt {
			status = int(n)
		}
		return failure
	})
	return status, err
}
