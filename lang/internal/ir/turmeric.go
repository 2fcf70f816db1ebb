package ir

// storageOf is the builtin that gives a world's own storage of its one Key.
const storageOf = "%storage-of"

// WorldStorage returns the world and the key if e is written (.C w), and otherwise nil.
func WorldStorage(e Expr) (world Expr, key *Key) {
	if call, ok := e.(*Intrinsic); ok && call.Builtin.Name == storageOf {
		return call.Args[0], call.Keys[0]
	}
	return nil, nil
}
