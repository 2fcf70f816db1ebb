package expand

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
)

func sequencePrimitives() map[string]primitive {
	return map[string]primitive{
		"first":   takes(1, 1, func(c primitiveCall) value { return c.element(0) }),
		"second":  takes(1, 1, func(c primitiveCall) value { return c.element(1) }),
		"last":    takes(1, 1, func(c primitiveCall) value { return c.element(len(c.itemsArg(0)) - 1) }),
		"nth":     takes(2, 3, primitiveCall.nth),
		"rest":    takes(1, 1, func(c primitiveCall) value { return c.listOf(c.itemsArg(0)[min(1, len(c.itemsArg(0))):]) }),
		"len":     takes(1, 1, func(c primitiveCall) value { return c.integer(int64(c.length())) }),
		"empty?":  takes(1, 1, func(c primitiveCall) value { return c.truth(c.length() == 0) }),
		"list":    takes(0, anyNumber, func(c primitiveCall) value { return c.listOf(c.forms(c.args)) }),
		"vec":     takes(0, anyNumber, primitiveCall.vector),
		"cons":    takes(2, 2, func(c primitiveCall) value { return c.listOf(c.extend(c.forms(c.args[:1]), c.itemsArg(1))) }),
		"concat":  takes(0, anyNumber, func(c primitiveCall) value { return c.concat(c.args) }),
		"reverse": takes(1, 1, primitiveCall.reverse),
		"range":   takes(1, 2, primitiveCall.ints),
		"map":     takes(2, anyNumber, func(c primitiveCall) value { return c.listOf(c.forms(c.mapped())) }),
		"mapcat":  takes(2, anyNumber, func(c primitiveCall) value { return c.concat(c.mapped()) }),
		"filter":  takes(2, 2, primitiveCall.filter),
		"reduce":  takes(3, 3, primitiveCall.reduce),
	}
}

func (c primitiveCall) itemsArg(i int) []*syntax.Form { return c.items(c.name, c.args[i]) }

func (c primitiveCall) element(i int) value {
	if items := c.itemsArg(0); i >= 0 && i < len(items) {
		return value{form: items[i]}
	}
	return c.nothing()
}

func (c primitiveCall) nth() value {
	items, i := c.itemsArg(0), c.intArg(1)
	if i >= 0 && i < int64(len(items)) {
		return value{form: items[i]}
	}
	if len(c.args) < 3 {
		c.failf("nth has no index %d in %s", i, diag.Plural(len(items), "form"))
	}
	return c.args[2]
}

func (c primitiveCall) length() int {
	if f := c.form(c.args[0]); f.Kind == syntax.Str {
		c.step(len(f.Text) / bytesPerForm)
		return utf8.RuneCountInString(f.Text)
	}
	return len(c.itemsArg(0))
}

// vector turns one list or vector into a vector, and otherwise makes a vector of its arguments.
func (c primitiveCall) vector() value {
	items := c.forms(c.args)
	if len(items) == 1 && (items[0].Sequential() || items[0].Kind == syntax.Nil) {
		items = items[0].Items
	}
	return value{form: c.made(syntax.Form{Kind: syntax.Vector, Items: items})}
}

func (c primitiveCall) concat(parts []value) value {
	var all []*syntax.Form
	for _, part := range parts {
		all = c.extend(all, c.items(c.name, part))
	}
	return c.listOf(all)
}

func (c primitiveCall) reverse() value {
	items := c.extend(nil, c.itemsArg(0))
	slices.Reverse(items)
	return c.listOf(items)
}

func (c primitiveCall) ints() value {
	from, to := int64(0), c.intArg(len(c.args)-1)
	if len(c.args) == 2 {
		from = c.intArg(0)
	}
	if from < to {
		c.step(stepsPerItem * int(min(uint64(to-from), math.MaxInt/stepsPerItem)))
	}
	var items []*syntax.Form
	for n := from; n < to; n++ {
		items = append(items, c.integer(n).form)
	}
	return c.listOf(items)
}

// mapped calls the first argument on the first elements of the others, then the second, until one runs out.
func (c primitiveCall) mapped() []value {
	var results []value
	for i := 0; ; i++ {
		args := make([]value, len(c.args)-1)
		for j := range args {
			items := c.itemsArg(j + 1)
			if i == len(items) {
				return results
			}
			args[j].form = items[i]
		}
		c.step(stepsPerItem)
		results = append(results, c.apply(c.args[0], args...))
	}
}

func (c primitiveCall) filter() value {
	return c.listOf(slices.DeleteFunc(c.extend(nil, c.itemsArg(1)), func(f *syntax.Form) bool {
		return !c.apply(c.args[0], value{form: f}).truthy()
	}))
}

func (c primitiveCall) reduce() value {
	total := c.args[1]
	for _, f := range c.itemsArg(2) {
		total = c.apply(c.args[0], total, value{form: f})
	}
	return total
}
