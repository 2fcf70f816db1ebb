package expand

import (
	"strconv"
	"strings"

	"github.com/ecslisp/ecslisp/lang/internal/syntax"
)

// Expanded returns what each of Config.Entries became. If once, only its outermost macro calls are expanded, by one level.
func (r *Result) Expanded(once bool) []*syntax.Form {
	e := r.expander
	all := make([]*syntax.Form, len(e.config.Entries))
	for i, entry := range e.config.Entries {
		all[i] = e.substituted(entry.Form, once)
	}
	return all
}

func (e *expander) substituted(f *syntax.Form, once bool) *syntax.Form {
	if expansion := e.expansions[f]; expansion != nil && once {
		if inner := e.expansions[expansion]; inner != nil && strings.HasPrefix(expansion.Head(), privatePrefix) {
			return inner // a private macro is part of the one that calls it
		}
		return expansion
	}
	c := *e.fullyExpanded(f)
	items := c.Items
	c.Items = make([]*syntax.Form, len(items))
	for i, item := range items {
		c.Items[i] = e.substituted(item, once)
	}
	return &c
}

// fullyExpanded returns f, or what it became if it is a macro call. The items are left as they are.
func (e *expander) fullyExpanded(f *syntax.Form) *syntax.Form {
	for f.Kind == syntax.List && e.expansions[f] != nil {
		f = e.expansions[f]
	}
	return f
}

// canonicalText prints a definition expanded, with its fresh names numbered in order of appearance.
func (e *expander) canonicalText(f *syntax.Form) string {
	var renamed map[string]*syntax.Form
	printer := syntax.Printer{Replace: func(f *syntax.Form) *syntax.Form {
		if f = e.fullyExpanded(f); f.Kind != syntax.Symbol || !strings.Contains(f.Text, syntax.FreshMark) {
			return f
		}
		if renamed == nil {
			renamed = map[string]*syntax.Form{}
		}
		if renamed[f.Text] == nil {
			renamed[f.Text] = syntax.NewSymbol(f.Span, "#"+strconv.Itoa(len(renamed)))
		}
		return renamed[f.Text]
	}}
	e.printed = printer.Append(e.printed[:0], f)
	return string(e.printed)
}
