package rt

import (
	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
)

const uncheckedCall = "this call could not be followed before running, so it was checked as it ran"

// NeedRead fails unless the running system may read a key.
func (t *Thread) NeedRead(id core.ID) {
	if !t.Scope.CanRead(id) {
		panic(t.Undeclared(id, false))
	}
}

// NeedWrite fails unless the running system may write a key.
func (t *Thread) NeedWrite(id core.ID) {
	if !t.Scope.CanWrite(id) {
		panic(t.Undeclared(id, true))
	}
}

// Undeclared returns the fault of touching a key that the running system does not list.
func (t *Thread) Undeclared(id core.ID, write bool) *Fault {
	verb, name := "read", t.Machine.Registry.Key(id).Name
	if write {
		verb = "write"
	}
	return t.Fault(diag.Undeclared, "system %s needs %s access to %s, which it does not declare", t.Scope.Actor.Name, verb, name).
		Hint("add %s to its %ss", name, verb).Hint(uncheckedCall)
}

// NeedOutside fails if a system is running. what is something that it then may not do, such as "call seed!".
func (t *Thread) NeedOutside(what string) {
	if t.Scope.InSystem() {
		panic(t.Fault(diag.Undeclared, "system %s may not %s while it runs", t.Scope.Actor.Name, what).
			Hint("do this outside systems").Hint(uncheckedCall))
	}
}

// NeedAlone fails if the running system may be sharing a wave. what is as for NeedOutside.
func (t *Thread) NeedAlone(what string) {
	if !t.Scope.Alone() {
		panic(t.Fault(diag.Undeclared, "system %s may not %s, since it does not run alone", t.Scope.Actor.Name, what))
	}
}
