//go:build !linux

package console

import "os"

// typedAhead is 0 where a Ctrl-D that was typed before raw mode stays what it is.
func typedAhead(*os.File) int { return 0 }
