//go:build !amd64 || purego

package kernel

import "github.com/ecslisp/ecslisp/ecs/core"

// Without handlers there is no threaded code, so nothing is ever entered.
const hasAVX2 = false

func enter(*Machine, uintptr) {}

func handlers() []handler { return nil }

func listLanesBMI(*core.Bits, *[core.PageSize]uint16) int { return 0 }
