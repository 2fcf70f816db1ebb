// Package host joins an engine to the console. It holds what the command's run and its REPL both
// do: reporting errors, snapshot files, and ticking, either flat out or in real time with a view.
package host

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ecslisp/ecslisp/cmd/ecslisp/internal/atomicfile"
	"github.com/ecslisp/ecslisp/cmd/ecslisp/internal/console"
	"github.com/ecslisp/ecslisp/cmd/ecslisp/internal/script"
	"github.com/ecslisp/ecslisp/lang"
	"github.com/ecslisp/ecslisp/lang/tool"
)

// ErrSnapshot says that a snapshot was refused.
var ErrSnapshot = errors.New("cannot restore")

// Config is what the command's flags say about an engine.
type Config struct {
	Options  lang.Options
	Settings tool.Settings
}

// Host is an engine whose output goes to a console.
type Host struct {
	Engine  *lang.Engine
	Console *console.Console
}

// New returns a Host with no program yet.
func New(con *console.Console, config Config) *Host {
	config.Options.Stdout, config.Options.Stderr = con.Out, con.Err
	config.Settings.Color = con.Color()
	engine := lang.New(config.Options)
	tool.Configure(engine, config.Settings)
	return &Host{Engine: engine, Console: con}
}

// Close stops the engine's workers.
func (h *Host) Close() {
	_ = h.Engine.Close() // it fails only during another call, and the command makes one at a time
}

// Report writes err to standard error: a script's diagnostics in full, anything else as one line.
func Report(con *console.Console, err error) {
	con.FreshLine()
	if failure, ok := errors.AsType[*lang.Error](err); ok && len(failure.Diagnostics) > 0 {
		fmt.Fprint(con.Err, failure.Render(con.Color()))
		return
	}
	con.Notef("%v", err)
}

// IsExit reports whether err is the script's call of exit.
func IsExit(err error) bool {
	_, ok := errors.AsType[*lang.ExitError](err)
	return ok
}

// Save writes a snapshot to path, which is replaced whole or not at all.
func (h *Host) Save(ctx context.Context, path string) error {
	return atomicfile.Write(path, func(w io.Writer) error { return h.Engine.Save(ctx, w) })
}

// Restore puts the world back as the snapshot at path has it.
func (h *Host) Restore(ctx context.Context, path string) error {
	file, err := script.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	err = h.Engine.Restore(ctx, bufio.NewReaderSize(file, 64<<10))
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w %s: %s", ErrSnapshot, path, strings.TrimPrefix(summary(err), ErrSnapshot.Error()+": "))
	}
	return err
}

// summary is the gist of err, for an error whose position in a script says nothing.
func summary(err error) string {
	if failure, ok := errors.AsType[*lang.Error](err); ok && len(failure.Diagnostics) > 0 {
		return failure.Diagnostics[0].Message
	}
	return err.Error()
}

// Plural writes a count with its noun.
func Plural[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
