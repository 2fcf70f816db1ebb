package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/expand"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// Failure is why a call on an Engine failed.
type Failure struct {
	Diagnostics diag.List
	// Cause is the context's, the host function's or the reader's or writer's error, if any.
	Cause error
	// Exited says that the script called exit, with Status.
	Exited bool
	Status int
}

func failf(code, format string, args ...any) *Failure {
	return &Failure{Diagnostics: diag.List{diag.Errorf(diag.Span{}, code, format, args...)}}
}

// misuse is the failure of a host that used the API wrongly.
func misuse(format string, args ...any) *Failure { return failf(diag.HostMisuse, format, args...) }

func (f *Failure) at(span diag.Span) *Failure {
	if span.InUserCode() {
		f.Diagnostics[0].Span = span
	}
	return f
}

func (f *Failure) hint(format string, args ...any) *Failure {
	f.Diagnostics[0].Hint(format, args...)
	return f
}

func (f *Failure) because(cause error) *Failure {
	f.Cause = cause
	return f
}

// faulted returns nil for a nil fault.
func faulted(fault *rt.Fault) *Failure {
	if fault == nil {
		return nil
	}
	return &Failure{Diagnostics: diag.List{fault.Diagnostic}, Cause: fault.Cause, Exited: fault.Exited, Status: fault.Status}
}

// rejected returns the failure of a phase that found errors, or nil.
func rejected(ctx context.Context, diagnostics diag.List) *Failure {
	if !diagnostics.HasErrors() {
		return nil
	}
	f := &Failure{Diagnostics: diagnostics.Errors()}
	for _, d := range f.Diagnostics {
		if d.Code == diag.Cancelled {
			f.Cause = ctx.Err()
		}
	}
	return f
}

// report returns what the host sees of f, which may be nil.
func (e *Engine) report(f *Failure) error {
	if f == nil {
		return nil
	}
	for _, d := range f.Diagnostics {
		if isMadeUp(d.Span) {
			d.Span = diag.Span{}
		}
		d.Stack = slices.DeleteFunc(d.Stack, func(call diag.Call) bool { return isMadeUp(call.Span) })
		if d.Code == diag.Cancelled && errors.Is(f.Cause, context.DeadlineExceeded) {
			d.Code = diag.LimitPassed
			d.Hint("the time limit is the deadline of the host's context; the ecslisp command sets it with --timeout")
		}
	}
	return e.config.Report(f)
}

// isMadeUp reports whether a span is in text that the engine wrote, which nobody could look at.
func isMadeUp(span diag.Span) bool {
	return span.Source != nil && (span.Source.Name == expand.PreludeModule || span.Source.Name == callerSource)
}

func (e *Engine) warn(warnings diag.List) {
	if len(warnings) > 0 {
		// A warning that cannot be written is no reason to refuse a sound program.
		_, _ = e.stderr().Write([]byte(warnings.Render(e.settings.Color)))
	}
}
