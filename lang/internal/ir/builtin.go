package ir

// Builtin is what the checker and flow know of a builtin. Its help and body are in package builtin.
type Builtin struct {
	Name string

	// Signatures are tried in order. Each reads like a defn's parameters and result:
	//
	//	[^inout xs : (Vec T) x : T] : nil
	//	[& values : any] : str
	//	[w : World e : Entity component : (Type C)] : bool
	//
	// A signature with no brackets, such as "World", is that of a value rather than a function.
	// T, U, K and V stand for any one type; N for int or float; O for a type that < orders;
	// C, R and E for a component, a resource and an event. (Type C) takes a type's name.
	// After &, each argument matches afresh. The type any takes every value, At takes an Entity
	// or a Slot, and Handle takes an int or converts a world to its handle. The result never
	// is for a builtin that does not return.
	//
	// The checker types a Special builtin by rules of its own, and its Signatures are only help.
	Signatures []string
	Special    bool

	// Access is what it needs of each key that C, R or E stood for.
	Access  Permission
	Effects Effect

	// A builtin borrows its arguments and owns its result: it shares what it copies out of them.
	// Keeps says instead that it stores its value arguments, which the caller must own or share.
	// Peeks says instead that its result is part of its first argument, and is borrowed from it.
	// Reuses says that it takes over its first argument, which the caller must own or share, to
	// make its result of. If it fails, that argument is as it was.
	Keeps, Peeks, Reuses bool
}

// Permission is a kind of access to a key.
type Permission uint8

// The permissions.
const (
	NoAccess Permission = iota
	ReadAccess
	WriteAccess
)
