package console

import (
	"os"

	"golang.org/x/sys/unix"
)

// typedAhead counts the bytes that wait in a terminal which has just become raw. Among these, Linux
// has put a zero byte for each Ctrl-D.
func typedAhead(terminal *os.File) int {
	n, _ := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCINQ)
	return n
}
