package engine

import (
	"slices"
	"strings"

	"github.com/ecslisp/ecslisp/lang/internal/builtin"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/expand"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// builtinHelp returns the help for a builtin, a function of macros or an error code.
func builtinHelp(name string) (string, bool) {
	if entry := builtin.Lookup(name); entry != nil && !entry.Private() {
		return entry.Describe(), true
	}
	if doc, ok := expand.MacroFunctionDoc(name); ok {
		if hint := expand.Counterpart(name); hint != "" {
			doc.Help += "\nOutside a macro: " + hint
		}
		return doc.String(), true
	}
	return diag.Explain(name)
}

// scope returns the expansion that knows the names of the live program, or of an empty one.
func (e *Engine) scope() *expand.Result {
	if e.program != nil {
		return e.program.expanded
	}
	result, _ := e.expand(background, e.newDraft(entering))
	return result
}

// Doc returns the help for a name or an error code.
func (e *Engine) Doc(name string) (help string, err error) {
	err = e.between(background, "look up help", func(*rt.Thread) *Failure {
		if doc, ok := e.scope().Describe(name); ok {
			help = doc.String()
			return nil
		}
		var ok bool
		if help, ok = builtinHelp(name); ok {
			return nil
		}
		failure := failf(diag.Unbound, "there is no help for %s", name)
		if hint := expand.Counterpart(name); hint != "" {
			failure.Diagnostics[0].Hint("%s", hint)
		} else {
			failure.Diagnostics[0].Suggest(name, slices.Values(e.names()))
		}
		return failure
	})
	return help, err
}

func (e *Engine) names() []string {
	var names []string
	for _, doc := range slices.Concat(e.scope().Names(), expand.SpecialForms()) {
		names = append(names, doc.Name)
	}
	for _, entry := range builtin.All() {
		if !entry.Private() {
			names = append(names, entry.Name)
		}
	}
	return names
}

// Complete returns the words that start with prefix, sorted.
func (e *Engine) Complete(prefix string) (words []string) {
	_ = e.between(background, "complete a name", func(*rt.Thread) *Failure { // an engine that is busy offers nothing
		switch dot := strings.LastIndex(prefix, "."); {
		case dot >= 0:
			for _, field := range e.fieldsOf(prefix[:dot]) {
				words = append(words, prefix[:dot+1]+field)
			}
		case strings.HasPrefix(prefix, ":"):
			words = e.keywords()
		default:
			words = e.names()
		}
		return nil
	})
	words = slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, prefix) })
	slices.Sort(words)
	return slices.Compact(words)
}

func (e *Engine) namedTypes() []*types.Type {
	all := []*types.Type{types.Vec3, types.EventCursor}
	if e.program != nil {
		for _, def := range e.program.Types {
			all = append(all, def.Type)
		}
	}
	return all
}

// fieldsOf returns the fields of a path from a global, such as hero.pos. For any other path, it returns all fields.
func (e *Engine) fieldsOf(path string) []string {
	owners := e.namedTypes()
	parts := strings.Split(path, ".")
	if g, _ := e.program.value(parts[0]); g != nil {
		t := g.Type
		for _, part := range parts[1:] {
			i := slices.IndexFunc(t.Fields(), func(f types.Field) bool { return f.Name == part })
			if i < 0 {
				return nil
			}
			t = t.Fields()[i].Type
		}
		owners = []*types.Type{t}
	}
	var names []string
	for _, owner := range owners {
		for _, field := range owner.Fields() {
			names = append(names, field.Name)
		}
	}
	return names
}

// keywords returns the members of enums, and the names of fields, as keywords.
func (e *Engine) keywords() []string {
	words := []string{":with", ":without", ":added", ":changed", ":else", ":when", ":refer", ":as"}
	for _, name := range e.fieldsOf("") {
		words = append(words, ":"+name)
	}
	for _, t := range e.namedTypes() {
		for _, member := range t.Decl.Members {
			words = append(words, ":"+member)
		}
	}
	return words
}
