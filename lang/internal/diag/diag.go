// Package diag holds diagnostics as data: what went wrong, where, and what to do about it.
package diag

import "fmt"

// Source is one file's text, after its encoding and line ends were made plain.
type Source struct {
	Name string
	Text string
	// Library marks text that the user did not write. No diagnostic may point into it.
	Library bool
}

// Span is a range of bytes in a Source. The zero Span is nowhere.
type Span struct {
	Source     *Source
	Start, End int32
	// Generated marks a form that a macro made. The range is then the outermost macro call.
	Generated bool
}

// Diagnostic is one error or warning.
type Diagnostic struct {
	Code    string
	Warning bool
	Message string
	Span    Span
	Hints   []string
	// Stack lists the calls that led to Span, innermost first.
	Stack []Call
}

// Call is one line of a call stack: a place inside the named function.
type Call struct {
	Function string
	Span     Span
}

// Errorf returns an error at span.
func Errorf(span Span, code, format string, args ...any) *Diagnostic {
	return &Diagnostic{Code: code, Span: span, Message: fmt.Sprintf(format, args...)}
}

// Hint adds a suggestion, and returns d.
func (d *Diagnostic) Hint(format string, args ...any) *Diagnostic {
	d.Hints = append(d.Hints, fmt.Sprintf(format, args...))
	return d
}

// List collects the diagnostics of a phase.
type List []*Diagnostic

// Errorf appends an error, and returns it so that hints can be added.
func (l *List) Errorf(span Span, code, format string, args ...any) *Diagnostic {
	d := Errorf(span, code, format, args...)
	*l = append(*l, d)
	return d
}

// Warnf appends a warning, and returns it so that hints can be added.
func (l *List) Warnf(span Span, code, format string, args ...any) *Diagnostic {
	d := l.Errorf(span, code, format, args...)
	d.Warning = true
	return d
}

// HasErrors reports whether l holds anything worse than a warning.
func (l List) HasErrors() bool {
	for _, d := range l {
		if !d.Warning {
			return true
		}
	}
	return false
}
