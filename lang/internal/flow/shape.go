package flow

import "github.com/ecslisp/ecslisp/lang/internal/types"

// shapes remembers how many collections each struct holds directly.
type shapes map[*types.Decl]int32

// slots counts the Vecs and Maps in a flat value of t, not those inside them.
func (s shapes) slots(t *types.Type) int32 {
	switch t.Kind {
	case types.KindVec, types.KindMap:
		return 1
	case types.KindOpaque:
		return s.slots(t.Decl.Of)
	case types.KindEvents:
		return s.slotsOf(t.Fields())
	case types.KindStruct:
		n, known := s[t.Decl]
		if !known {
			n = s.slotsOf(t.Decl.Fields)
			s[t.Decl] = n
		}
		return n
	default:
		return 0
	}
}

func (s shapes) slotsOf(fields []types.Field) int32 {
	var n int32
	for _, f := range fields {
		n += s.slots(f.Type)
	}
	return n
}

// holds reports whether t, or a part of it at any depth, is of a type that match accepts.
func holds(t *types.Type, match func(*types.Type) bool) bool {
	seen := map[*types.Decl]bool{}
	for pending := []*types.Type{t}; len(pending) > 0; {
		t, pending = pending[len(pending)-1], pending[:len(pending)-1]
		switch {
		case match(t):
			return true
		case t.Kind == types.KindVec, t.Kind == types.KindStorage:
			pending = append(pending, t.Elem)
		case t.Kind == types.KindMap:
			pending = append(pending, t.Key, t.Elem)
		case t.Kind == types.KindOpaque:
			pending = append(pending, t.Decl.Of)
		case t.Kind == types.KindEvents, t.Kind == types.KindStruct && !seen[t.Decl]:
			seen[t.Decl] = true
			for _, f := range t.Fields() {
				pending = append(pending, f.Type)
			}
		}
	}
	return false
}

// contains reports whether a value of type part can lie within one of type whole.
func contains(whole, part *types.Type) bool {
	return holds(whole, func(t *types.Type) bool { return types.Identical(t, part) })
}

func isWriteCap(t *types.Type) bool { return t.Kind == types.KindWriteCap }
func isWorld(t *types.Type) bool    { return t.Kind == types.KindWorld }
func isFunction(t *types.Type) bool { return t.Kind == types.KindFn || t.Kind == types.KindGeneric }

// runsCode reports whether a value of t is, or is made of, a function.
func runsCode(t *types.Type) bool {
	return isFunction(t) || t.Kind == types.KindSystem || t.Kind == types.KindStage
}
