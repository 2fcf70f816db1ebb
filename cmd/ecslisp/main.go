// Command ecslisp runs, checks, tests and formats ecslisp scripts, and is their REPL.
//
// It is one more host of package lang. This package holds the flags, the subcommands and the exit
// statuses; docs/command.md is the manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/ecslisp/ecslisp/cmd/ecslisp/internal/console"
	"github.com/ecslisp/ecslisp/cmd/ecslisp/internal/host"
	"github.com/ecslisp/ecslisp/cmd/ecslisp/internal/script"
	"github.com/ecslisp/ecslisp/lang"
)

const (
	statusFailed = 1
	statusUsage  = 2
)

// exitStatus is an error that has been reported already, or needs no words.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// usageError says that the command line is wrong.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

func main() {
	os.Exit(execute(os.Args[1:]))
}

func execute(args []string) int {
	console.IgnoreClosedPipes()
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	ctx, release := console.OnTerminate(ctx)
	defer release()

	con := console.New(os.Stdin, os.Stdout, os.Stderr, cancel)
	status := report(con, dispatch(ctx, con, args))
	if err := con.Flush(); err != nil && status == 0 {
		return report(con, err)
	}
	return status
}

// report says what there is to say about err, and returns its exit status.
func report(con *console.Console, err error) int {
	var (
		known   exitStatus
		exit    *lang.ExitError
		signal  console.Signal
		usage   usageError
		missing *script.ReadError
	)
	switch {
	case err == nil || errors.Is(err, console.ErrClosedPipe):
		return 0
	case errors.As(err, &known):
		return int(known)
	case errors.As(err, &exit):
		return exit.Status
	case errors.As(err, &signal):
		return signal.Status()
	}
	host.Report(con, err)
	if errors.As(err, &usage) || errors.As(err, &missing) {
		return statusUsage
	}
	return statusFailed
}

// each calls do for every item, reporting failures as it goes, and returns the worst status.
func each(ctx context.Context, con *console.Console, items []string, do func(string) error) error {
	worst := 0
	for _, item := range items {
		err := do(item)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		worst = max(worst, report(con, err))
	}
	return exitStatus(worst)
}
