package generated

import (
	"fmt"
	"slices"
	"strings"
)

const deepest = 4

// path returns a part of some variable, mostly a recent one, that has the wanted kind.
func (w *valueWriter) path(s scope, want kind, place bool) string {
	var fitting []variable
	for _, v := range slices.Concat(globalPlaces, s.vars) {
		if v.kind.holds(want) && (!place || v.marker != "") {
			fitting = append(fitting, v)
		}
	}
	v := fitting[max(w.IntN(len(fitting)), w.IntN(len(fitting)), w.IntN(len(fitting)))]
	return w.part(v.name, v.kind, want)
}

func (w *valueWriter) part(form string, have, want kind) string {
	switch {
	case have == want:
		return form
	case have == vecKind:
		return fmt.Sprintf("(get %s 0)", form)
	case have != structKind:
		return w.part(fmt.Sprintf("(get %s %d)", form, w.IntN(4)/3), vecKind, want)
	}
	if field := pick(w.dice, vecKind, gridKind, mapKind, intKind); field.holds(want) {
		return w.part(fmt.Sprintf("(.%s %s)", strings.ToLower(string(rune(field))), form), field, want)
	}
	return w.part(form, have, want)
}

func read(k kind, form string) string {
	if k == intKind {
		return form
	}
	return fmt.Sprintf("(read-%c %s)", rune(k), form)
}

func (w *valueWriter) value(s scope, k kind) string {
	if s = s.deeper(); s.depth > deepest || w.oneIn(2) {
		return read(k, w.path(s, k, false))
	}
	switch w.IntN(12) {
	case 0:
		return fmt.Sprintf("(if (odd? (next!)) %s %s)", w.value(s, k), w.value(s, k))
	case 1:
		return fmt.Sprintf("(do %s %s)", w.statement(s), w.value(s, k))
	case 2:
		return w.let(s, func(s scope) string { return w.statement(s) + " " + w.value(s, k) })
	case 3:
		return read(k, w.part(w.value(s, structKind), structKind, k))
	case 4:
		return w.loop(s, k)
	case 5, 6, 7:
		return w.call(s, k)
	case 8:
		acc := variable{w.name("acc"), pick(w.dice, "", "^mut"), k}
		item := variable{w.name("x"), "", vecKind}
		inner := s.inFn().with(item).with(acc)
		return fmt.Sprintf("(reduce (fn [%s %s] %s %s) %s %s)",
			acc, item.name, w.statement(inner), w.value(inner, k), w.value(s, k), w.value(s, gridKind))
	default:
		return w.construct(s, k)
	}
}

func (w *valueWriter) construct(s scope, k kind) string {
	switch choice := w.IntN(6); {
	case k == intKind:
		return "(next!)"
	case k == mapKind:
		return fmt.Sprintf("{0 %s 1 %s}", w.value(s, vecKind), w.value(s, vecKind))
	case k == structKind && choice < 3:
		return fmt.Sprintf("(with %s [v %s])", w.value(s, k), w.value(s, vecKind))
	case k == structKind:
		return fmt.Sprintf("(S %s %s %s 0)", w.value(s, vecKind), w.value(s, gridKind), w.value(s, mapKind))
	case k == gridKind:
		return w.grid(s, choice)
	case choice == 0:
		grid := w.path(s, gridKind, true)
		return fmt.Sprintf("(if (> (len %s) 2) (pop! %[1]s) [0 0])", grid)
	case choice == 1:
		return read(k, fmt.Sprintf("(%s %s)", pick(w.dice, "first", "last"), w.value(s, gridKind)))
	case choice == 2:
		return read(k, fmt.Sprintf("(get %s (mod %s 3) %s)", w.value(s, mapKind), w.value(s, intKind), read(k, w.path(s, k, false))))
	case choice == 3:
		return read(k, fmt.Sprintf("(slice %s 0)", w.value(s, k)))
	default:
		return fmt.Sprintf("[(next!) %s]", w.value(s, intKind))
	}
}

func (w *valueWriter) grid(s scope, choice int) string {
	row := variable{w.name("row"), "", vecKind}
	switch choice {
	case 0:
		return read(gridKind, fmt.Sprintf("(%s %s)", pick(w.dice, "reverse", "sort-by len", "filter (fn [_] true)"), w.value(s, gridKind)))
	case 1:
		return fmt.Sprintf("(map (fn [%s] %s) %s)", row.name, w.value(s.inFn().with(row), vecKind), w.value(s, gridKind))
	case 2:
		return fmt.Sprintf("(for [%s %s] %s)", row.name, w.value(s, gridKind), w.value(s.looping(false).with(row), vecKind))
	case 3:
		return read(gridKind, fmt.Sprintf("(vals %s)", w.value(s, mapKind)))
	default:
		return fmt.Sprintf("[%s %s]", w.value(s, vecKind), w.value(s, vecKind))
	}
}

func (w *valueWriter) loop(s scope, k kind) string {
	a, b, i := variable{w.name("a"), pick(w.dice, "", "", "^mut"), k}, variable{w.name("b"), "", w.kind()}, w.name("i")
	inner := s.looping(false).with(b).with(a)
	return fmt.Sprintf("(loop [%s %s %s %s %s 0] %s (if (< %[5]s 2) (recur %[7]s %s (inc %[5]s)) %[9]s))",
		a, w.value(s, k), b, w.value(s, b.kind), i, w.statement(inner), w.value(inner, k), w.value(inner, b.kind), w.value(inner, k))
}

func (w *valueWriter) call(s scope, k kind) string {
	f := s.someFunction(w.dice)
	if f == nil || !f.result.holds(k) || w.cost+f.cost*s.turns > mostCalls {
		return w.construct(s, k)
	}
	w.cost += f.cost * s.turns
	var given, count string
	if f.takesFn {
		given = w.lambda(s, variable{w.name("x"), pick(w.dice, "", "^mut"), vecKind}, vecKind)
	}
	if f.counts {
		count = "2"
	}
	form := fmt.Sprintf("(%s %s %s)", f.name, w.arguments(s, *f, given), count)
	if f.result == k {
		return form
	}
	return read(k, w.part(form, f.result, k))
}

func (s scope) someFunction(d dice) *function {
	if len(s.functions) == 0 {
		return nil
	}
	return &s.functions[max(d.IntN(len(s.functions)), d.IntN(len(s.functions)))]
}

func (w *valueWriter) arguments(s scope, f function, given string) string {
	var args []string
	for _, p := range f.params {
		if p.marker == "^inout" {
			args = append(args, w.path(s, p.kind, true))
		} else {
			args = append(args, w.value(s, p.kind))
		}
	}
	if f.takesFn {
		args = append(args, given)
	}
	return strings.Join(args, " ")
}

func (w *valueWriter) lambda(s scope, param variable, result kind) string {
	inner := s.inFn().with(param)
	return fmt.Sprintf("(fn [%s] : %s %s %s)", param, result, w.statement(inner), w.value(inner, result))
}

func (w *valueWriter) let(s scope, body func(scope) string) string {
	bindings := w.several(3, " ", func() string {
		v := variable{w.name("v"), pick(w.dice, "", "", "^mut", "^mut", "^inout"), w.kind()}
		var value string
		switch {
		case w.oneIn(8):
			param, before := variable{w.name("x"), pick(w.dice, "", "^mut"), w.kind()}, w.cost
			value = w.lambda(s.deeper(), param, v.kind)
			s = s.calling(function{name: v.name, params: []variable{param}, result: v.kind, cost: w.cost - before + 1})
			return v.name + " " + value
		case v.marker == "^inout":
			value = w.path(s, v.kind, true)
		default:
			value = w.value(s, v.kind)
		}
		s = s.with(v)
		return v.String() + " " + value
	})
	return fmt.Sprintf("(let [%s]\n%s)", bindings, body(s))
}

func (w *valueWriter) statements(s scope) string {
	return w.several(4, "\n", func() string { return w.statement(s) })
}

func (w *valueWriter) statement(s scope) string {
	if s = s.deeper(); s.depth > deepest || w.oneIn(2) {
		return w.simpleStatement(s)
	}
	switch w.IntN(10) {
	case 0:
		return fmt.Sprintf("(if (odd? (next!)) %s %s)", w.statement(s), w.statement(s))
	case 1:
		return fmt.Sprintf("(dotimes [_ 2] %s)", w.statements(s.looping(true)))
	case 2:
		row := variable{w.name("row"), pick(w.dice, "", "^mut", "^inout"), vecKind}
		over := w.path(s, gridKind, true)
		if row.marker != "^inout" {
			over = w.value(s, gridKind)
		}
		// Only two rows are sure to outlast the loop.
		return fmt.Sprintf("(let [^mut turns 0] (doseq [%s %s %s] (inc! turns) %s (when (> turns 1) (break))))",
			row.marker, row.name, over, w.statements(s.looping(false).with(row)))
	case 3:
		name, marker := w.name("c"), pick(w.dice, "", "^inout")
		inner := s.looping(true).with(variable{name + ".s", marker, structKind})
		return fmt.Sprintf("(each world [%s %s : C] %s)", marker, name, w.statements(inner))
	case 4:
		return w.jump(s)
	case 5:
		return w.hook(s)
	case 6:
		return fmt.Sprintf("(println %s)", w.call(s, vecKind))
	default:
		return w.let(s, w.statements)
	}
}

func (w *valueWriter) jump(s scope) string {
	switch {
	case s.inLoop:
		return fmt.Sprintf("(when (odd? (next!)) %s (%s))", w.simpleStatement(s), pick(w.dice, "break", "continue"))
	case s.result != 0:
		return fmt.Sprintf("(when (odd? (next!)) (return %s))", w.value(s, s.result))
	default:
		return "(run-hook)"
	}
}

// hook stores a closure, which may not name a place or another closure.
func (w *valueWriter) hook(s scope) string {
	s.vars = slices.DeleteFunc(slices.Clone(s.vars), func(v variable) bool { return v.marker == "^inout" })
	s.functions = nil
	return fmt.Sprintf("(set! hook (fn [] : nil %s %s))", w.simpleStatement(s.inFn()), w.simpleStatement(s.inFn()))
}

func (w *valueWriter) simpleStatement(s scope) string {
	switch k := w.kind(); w.IntN(12) {
	case 0, 1:
		return fmt.Sprintf("(set! %s %s)", w.path(s, k, true), w.value(s, k))
	case 8:
		place := w.path(s, vecKind, true)
		return fmt.Sprintf("(set! %s (%s %s %s))", place, pick(w.dice, "grown", "joined"), read(vecKind, place), w.value(s, vecKind))
	case 2, 3, 4:
		return fmt.Sprintf("(inc! %s (next!))", w.path(s, intKind, true))
	case 5:
		return fmt.Sprintf("(when (< (len %s) 5) (push! %[1]s (next!)))", w.path(s, vecKind, true))
	case 6:
		return fmt.Sprintf("(when (< (len %s) 3) (push! %[1]s %s))", w.path(s, gridKind, true), w.value(s, vecKind))
	case 7:
		return pick(w.dice, "(run-hook)", fmt.Sprintf("(put! world e (C %s))", w.value(s, structKind)))
	default:
		return fmt.Sprintf("(println %s %s)", w.value(s, k), w.value(s, w.kind()))
	}
}
