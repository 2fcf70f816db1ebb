//go:build !purego

package kernel

import (
	"golang.org/x/sys/cpu"

	"github.com/ecslisp/ecslisp/ecs/core"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

// enter runs threaded code from the step at an address, until it yields or the page is done.
// It sets m.resume to the address at which to go on, or to zero.
//
//go:noescape
func enter(m *Machine, at uintptr)

//go:noescape
func listLanesBMI(lanes *core.Bits, into *[core.PageSize]uint16) int

// handlers lists what the threaded code can do.
func handlers() []handler
