//go:build unix

package console

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func enableEscapes(*os.File) bool { return true }

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// IgnoreClosedPipes makes a write to a closed pipe fail instead of killing the process, which may
// have a snapshot to write or a terminal to give back.
func IgnoreClosedPipes() { signal.Ignore(syscall.SIGPIPE) }

// suspend stops this process, and no other, until it is continued.
func suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(os.Getpid(), syscall.SIGTSTP) != nil {
		return
	}
	select {
	case <-continued:
	case <-time.After(200 * time.Millisecond): // without a shell's job control the signal is dropped
	}
}
