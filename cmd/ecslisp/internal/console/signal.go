package console

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// repeatDelay is how long a repeated signal counts as the same one. Programs such as timeout send
// theirs twice, to the process and to its group.
const repeatDelay = 500 * time.Millisecond

// Signal is the cause of a context that a signal ended.
type Signal syscall.Signal

// Interrupt is the cause for Ctrl-C, whether it came as a signal or as a key.
const Interrupt = Signal(syscall.SIGINT)

func (s Signal) Error() string { return syscall.Signal(s).String() }

// Status is the exit status that shells give a process which the signal ended.
func (s Signal) Status() int { return 128 + int(s) }

// OnInterrupt returns a context that Ctrl-C ends, and the function that releases it.
func OnInterrupt(parent context.Context) (context.Context, func()) {
	return onSignals(parent, os.Interrupt)
}

// OnTerminate returns a context that ends when the process is told to, or loses its terminal.
func OnTerminate(parent context.Context) (context.Context, func()) {
	return onSignals(parent, syscall.SIGTERM, syscall.SIGHUP)
}

// onSignals catches only the first signal, so that a second one ends a process that is stuck.
func onSignals(parent context.Context, signals ...os.Signal) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	caught := make(chan os.Signal, 1)
	for _, s := range signals {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup is obeyed
			signal.Notify(caught, s)
		}
	}
	released := make(chan struct{})
	go func() {
		select {
		case s := <-caught:
			cancel(Signal(s.(syscall.Signal)))
			time.Sleep(repeatDelay)
		case <-released:
		}
		signal.Stop(caught)
	}()
	return ctx, func() {
		close(released)
		cancel(nil)
	}
}
