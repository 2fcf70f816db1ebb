// Package tool is what the ecslisp command needs of an engine beyond package lang: checking without
// running, plans, help, completion, formatting and views of the world.
//
// It is importable only because Go's internal rule cannot span two top-level folders.
// It promises nothing: use package lang.
package tool

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/ecslisp/ecslisp/lang"
	"github.com/ecslisp/ecslisp/lang/internal/engine"
	"github.com/ecslisp/ecslisp/lang/internal/sched"
)

type (
	// Settings are the choices that only the command makes.
	Settings = engine.Settings
	// Status is the state of a program and its world.
	Status = engine.Status
	// Table is one page of entities.
	Table = engine.Table
	// Point is an entity as a view draws it.
	Point = engine.Point
	// SystemTime is the time that one system has taken.
	SystemTime = sched.Timing
)

func inner(e *lang.Engine) *engine.Engine { return (*engine.Engine)(e) }

// Configure applies settings to an engine that has loaded nothing yet.
func Configure(e *lang.Engine, s Settings) { inner(e).Configure(s) }

// SetFS changes where the imports of the next file are found.
func SetFS(e *lang.Engine, fsys fs.FS) { inner(e).SetFS(fsys) }

// Check returns a file's errors, or else its warnings, or nil; and whether it would load. It runs nothing.
func Check(ctx context.Context, e *lang.Engine, name, source string) (report *lang.Error, ok bool) {
	ok, err := inner(e).Check(ctx, name, source)
	errors.As(err, &report)
	return report, ok
}

// Expand returns a file after macro expansion, or after one level of it, if it passes every check.
func Expand(ctx context.Context, e *lang.Engine, name, source string, once bool) (string, error) {
	return inner(e).Expand(ctx, name, source, once)
}

// ExpandForm returns what forms become in the scope of the live program.
func ExpandForm(ctx context.Context, e *lang.Engine, source string) (string, error) {
	return inner(e).ExpandForm(ctx, source)
}

// Plan describes how a file's stages and loops would run, as text or for Graphviz.
func Plan(ctx context.Context, e *lang.Engine, name, source string, dot bool) (string, error) {
	return inner(e).Plan(ctx, name, source, dot)
}

// Systems is Plan for the live program.
func Systems(e *lang.Engine) (string, error) { return inner(e).Systems() }

// RunMain calls main, if there is one, and returns the int that it gives, or 0.
func RunMain(ctx context.Context, e *lang.Engine) (status int, err error) {
	return inner(e).RunMain(ctx)
}

// StatusOf returns the state of an engine on which no call is under way.
func StatusOf(e *lang.Engine) Status { return inner(e).Status() }

// Resume takes back a stop!.
func Resume(e *lang.Engine) { inner(e).Resume() }

// Show evaluates a REPL entry, keeps its value as *1, and returns it as it prints, or "" for nil.
func Show(ctx context.Context, e *lang.Engine, name, source string) (string, error) {
	return inner(e).Show(ctx, name, source)
}

// TypeOf returns the type of an expression, which it does not run.
func TypeOf(ctx context.Context, e *lang.Engine, source string) (string, error) {
	return inner(e).TypeOf(ctx, source)
}

// Incomplete reports whether source ends inside a form.
func Incomplete(source string) bool { return engine.Incomplete(source) }

// Complete returns the names, fields or keywords that start with prefix, sorted.
func Complete(e *lang.Engine, prefix string) []string { return inner(e).Complete(prefix) }

// Doc returns the help for a name or an error code. With a nil engine it knows only the library.
func Doc(e *lang.Engine, name string) (string, error) {
	if e == nil {
		e = lang.New(lang.Options{})
	}
	return inner(e).Doc(name)
}

// Tests returns the names of a file's own deftests. It runs nothing.
func Tests(ctx context.Context, e *lang.Engine, name, source string) ([]string, error) {
	return inner(e).Tests(ctx, name, source)
}

// RunTest loads a file into a fresh engine, and runs the test that Tests lists at index.
func RunTest(ctx context.Context, e *lang.Engine, name, source string, index int) error {
	return inner(e).RunTest(ctx, name, source, index)
}

// Format returns a file's text, indented.
func Format(name string, source []byte) ([]byte, error) {
	return inner(lang.New(lang.Options{})).Format(name, source)
}

// Dump writes each entity as a line of JSON.
func Dump(ctx context.Context, e *lang.Engine, to io.Writer) error { return inner(e).Dump(ctx, to) }

// Entities returns a page of the entities that have all of the named components.
func Entities(ctx context.Context, e *lang.Engine, components []string, offset, limit int) (Table, error) {
	return inner(e).Entities(ctx, components, offset, limit)
}

// Points overwrites into with the position of each entity that has a component with x and y.
func Points(e *lang.Engine, component string, into []Point) ([]Point, error) {
	return inner(e).Points(component, into)
}

// Profile returns the time of each system, the longest first, if the engine was configured to keep it.
func Profile(e *lang.Engine) []SystemTime { return inner(e).Timings() }
