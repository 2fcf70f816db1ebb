package engine

import (
	"context"
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/batch"
	"github.com/ecslisp/ecslisp/lang/internal/format"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/plan"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
	"github.com/ecslisp/ecslisp/lang/internal/sched"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// analyse checks a file as Load would, and hands it to use instead of running it.
func (e *Engine) analyse(ctx context.Context, name, text string, use func(*program)) error {
	return e.between(ctx, "check a file", func(*rt.Thread) *Failure {
		_, p, failure := e.compileFile(ctx, loading, name, text)
		if failure == nil {
			use(p)
		}
		return failure
	})
}

// Check returns a file's errors, or else its warnings, as an error. It says whether the file would load.
func (e *Engine) Check(ctx context.Context, name, text string) (ok bool, report error) {
	err := e.analyse(ctx, name, text, func(p *program) {
		if len(p.warnings) > 0 {
			report = e.report(&Failure{Diagnostics: p.warnings})
		}
	})
	if err != nil {
		return false, err
	}
	return true, report
}

// Expand returns a file after macro expansion, if it passes every check.
func (e *Engine) Expand(ctx context.Context, name, text string, once bool) (expanded string, err error) {
	err = e.analyse(ctx, name, text, func(p *program) { expanded = format.Forms(p.expanded.Expanded(once)) })
	return expanded, err
}

// ExpandForm returns what forms become in the scope of the live program.
func (e *Engine) ExpandForm(ctx context.Context, text string) (expanded string, err error) {
	err = e.between(ctx, "expand a form", func(*rt.Thread) *Failure {
		d := e.newDraft(entering)
		forms, failure := e.read(ctx, d, "<expand>", text)
		if failure != nil {
			return failure
		}
		d.add("", forms...)
		result, failure := e.expand(ctx, d)
		if failure == nil {
			expanded = format.Forms(result.Expanded(false)[len(d.entries)-len(forms):])
		}
		return failure
	})
	return expanded, err
}

// TypeOf returns the type of an expression in the scope of the live program, without running it.
func (e *Engine) TypeOf(ctx context.Context, text string) (name string, err error) {
	err = e.between(ctx, "check a form", func(*rt.Thread) *Failure {
		_, p, failure := e.compileEntry(ctx, "<type>", text)
		if failure != nil {
			return failure
		}
		if p.result == nil {
			return misuse("only an expression has a type")
		}
		if name = p.result.Func.Result.String(); p.result.Func.Result.Kind == types.KindGeneric {
			name = "a generic function"
		}
		return nil
	})
	return name, err
}

// Plan describes how a file's stages would run, as text or for Graphviz.
func (e *Engine) Plan(ctx context.Context, name, text string, dot bool) (described string, err error) {
	err = e.analyse(ctx, name, text, func(p *program) {
		if dot {
			described = planOf(p, nil).Dot()
		} else {
			described = planOf(p, nil).Text()
		}
	})
	return described, err
}

// Systems is Plan for the live program.
func (e *Engine) Systems() (described string, err error) {
	err = e.between(background, "plan the stages", func(t *rt.Thread) *Failure {
		p := e.program
		if p == nil {
			var failure *Failure
			if p, failure = e.compile(t.Context(), e.newDraft(entering)); failure != nil {
				return failure
			}
		}
		described = planOf(p, e.liveMembers).Text()
		return nil
	})
	return described, err
}

// planOf plans on a machine of its own, where keys and globals have the numbers that they have in p.
func planOf(p *program, live func(*ir.Global) ([]plan.Member, bool)) *plan.Plan {
	m := rt.NewMachine(rt.Config{Workers: 1})
	defer m.Close()
	roster := sched.Of(m)
	for _, key := range p.Keys {
		m.DefineKey(key)
	}
	for _, g := range p.Globals {
		roster.StateNumber(g.Name)
	}
	return plan.Build(plan.Config{Program: p.Program, Flow: p.flow, Access: roster.Access, Verdict: batch.Verdicts(p.Program), Live: live})
}

// liveMembers returns the systems that a global's stage has now.
func (e *Engine) liveMembers(g *ir.Global) (members []plan.Member, ok bool) {
	p := e.program
	if g.Type.Kind != types.KindStage || !p.cells[g.ID].Set {
		return nil, false
	}
	for _, s := range e.roster.Members(sched.AsStage(p.cells[g.ID].Value.Refs[0])) {
		member := plan.Member{Name: s.Name(), ReadsMask: s.ReadsMask, WritesMask: s.WritesMask}
		if run := s.RunFn.Function.IR; run.ID < len(p.Funcs) && p.Funcs[run.ID] == run {
			member.Run = run
		} else if !run.Span.Generated {
			member.Run = p.Named[run.Qualified] // a make-system value that an earlier program made
		}
		members = append(members, member)
	}
	return members, true
}

func (p *program) ownTests() []*ir.Test {
	return slices.DeleteFunc(slices.Clone(p.Tests), func(test *ir.Test) bool { return test.Module != "" })
}

// Tests returns the names of a file's own deftests.
func (e *Engine) Tests(ctx context.Context, name, text string) (names []string, err error) {
	err = e.analyse(ctx, name, text, func(p *program) {
		for _, test := range p.ownTests() {
			names = append(names, test.Name)
		}
	})
	return names, err
}

// RunTest loads a file, and runs the test that Tests lists at index.
func (e *Engine) RunTest(ctx context.Context, name, text string, index int) error {
	return e.between(ctx, "run a test", func(t *rt.Thread) *Failure {
		if failure := e.loadFile(t, loading, name, text); failure != nil {
			return failure
		}
		tests := e.program.ownTests()
		if index < 0 || index >= len(tests) {
			return misuse("%s has no test number %d", name, index)
		}
		e.program.code.RunStep(t, &ir.Step{Func: tests[index].Func})
		return nil
	})
}

// Format returns a file's text, indented.
func (e *Engine) Format(name string, text []byte) ([]byte, error) {
	formatted, errs := format.Source(name, text)
	return formatted, e.report(rejected(background, errs))
}

// Incomplete reports whether text ends inside a form.
func Incomplete(text string) bool {
	_, _, errs := syntax.Read("", []byte(text), syntax.Limits{})
	return syntax.Incomplete(errs)
}
