package data

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// limits is a Budget that panics with the name of the limit that was passed.
type limits struct {
	memory  int64
	nesting int
	worked  int
}

func usualLimits() *limits { return &limits{memory: 1 << 30, nesting: 1000} }

func (l *limits) Charge(bytes int64) {
	if bytes > l.memory {
		panic("memory")
	}
}

func (l *limits) Work(elements int) { l.worked += elements }

func (l *limits) Nest(depth int) {
	if depth > l.nesting {
		panic("nesting")
	}
}

func wordValue(w uint64) Value { return Value{Words: []uint64{w}} }

func floatValue(x float64) Value { return wordValue(math.Float64bits(x)) }

func refValue(r Ref) Value { return Value{Refs: []Ref{r}} }

func strValue(text string) Value { return refValue(NewStr(text, nil)) }

func vecValue(elements ...Value) Value {
	var r Ref
	for _, x := range elements {
		OwnVec(&r, nil).Push(x, nil)
	}
	return refValue(r)
}

func mapValue(t *Type, pairs ...Value) Value {
	var r Ref
	for i := 0; i < len(pairs); i += 2 {
		m := OwnMap(&r, t, nil)
		m.At(m.Put(t, pairs[i], nil)).Set(pairs[i+1])
	}
	return refValue(r)
}

func structValue(fields ...Value) Value {
	var v Value
	for _, f := range fields {
		v.Words, v.Refs = append(v.Words, f.Words...), append(v.Refs, f.Refs...)
	}
	return v
}

func structType(name string, fields ...Field) *Type {
	t := &Type{Kind: KindStruct, Name: name}
	for _, f := range fields {
		t.AddField(f.Name, f.Type)
	}
	return t
}

func member(name string, t *Type) Field { return Field{Name: name, Type: t} }

func printed(t *Type, v Value) string { return string(AppendValue(nil, t, v, nil)) }

// treeType returns (defstruct Tree [n : number kids : (Vec Tree)]).
func treeType(number *Type) *Type {
	kids := VecOf(nil)
	kids.Elem = structType("Tree", member("n", number), member("kids", kids))
	return kids.Elem
}

// towerOf returns a Tree of the given height, in which each node holds the one below it width times.
func towerOf(height, width int) Value {
	tree := structValue(wordValue(1), refValue(nil))
	for range height {
		var kids Ref
		for range width {
			OwnVec(&kids, nil).Push(tree, nil)
		}
		if width > 1 {
			tree.Share()
		}
		tree = structValue(wordValue(1), refValue(kids))
	}
	return tree
}

func arbitraryType(r *rand.Rand, depth int, asKey bool) *Type {
	simple := []*Type{
		IntType, BoolType, EntityType, StrType, KeywordType, EnumOf("Mood", []string{"calm", "angry"}),
		structType("Tag"), FloatType,
	}
	if asKey {
		simple = simple[:len(simple)-1]
	}
	switch pick := r.IntN(6); {
	case depth == 0 || pick == 0:
		return simple[r.IntN(len(simple))]
	case pick == 1:
		return VecOf(arbitraryType(r, depth-1, asKey))
	case pick == 2:
		return MapOf(arbitraryType(r, depth-1, true), arbitraryType(r, depth-1, asKey))
	case pick == 3:
		return OpaqueOf("Wrapped", arbitraryType(r, depth-1, asKey))
	}
	t := structType("Record")
	for i := range 1 + r.IntN(3) {
		t.AddField(fmt.Sprint("f", i), arbitraryType(r, depth-1, asKey))
	}
	return t
}

func arbitraryValue(r *rand.Rand, t *Type) Value {
	texts := []string{"", "none", "a", "é\"\n\x00\xff", "a text that is long enough to be remembered"}
	var parts []Value
	switch t.Kind {
	case KindBool, KindEnum:
		return wordValue(r.Uint64N(2))
	case KindFloat:
		return floatValue([]float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(-1), r.NormFloat64()}[r.IntN(5)])
	case KindStr:
		return strValue(texts[r.IntN(len(texts))])
	case KindKeyword:
		return refValue(NewKeyword(texts[r.IntN(3)], nil))
	case KindOpaque:
		return arbitraryValue(r, t.Elem)
	case KindStruct:
		for _, f := range t.Fields {
			parts = append(parts, arbitraryValue(r, f.Type))
		}
		return structValue(parts...)
	case KindVec:
		for range r.IntN(4) {
			x := arbitraryValue(r, t.Elem)
			x.Share()
			parts = append(parts, x, x)
		}
		return vecValue(parts...)
	case KindMap:
		for range r.IntN(12) {
			parts = append(parts, arbitraryValue(r, t.Key), arbitraryValue(r, t.Elem))
		}
		return mapValue(t, parts...)
	default:
		return wordValue(r.Uint64() >> r.IntN(64))
	}
}
