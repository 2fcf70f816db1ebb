package types

import "strings"

var kindNames = [...]string{
	KindUnknown: "?", KindVariable: "?", KindNever: "never", KindNil: "nil", KindInt: "int", KindFloat: "float",
	KindBool: "bool", KindStr: "str", KindKeyword: "keyword", KindForm: "Form", KindEntity: "Entity",
	KindSlot: "Slot", KindGeneration: "Generation", KindVec: "Vec", KindMap: "Map", KindEvents: "Events",
	KindFn: "Fn", KindWorld: "World", KindSystem: "System", KindStage: "Stage",
	KindReadCap: "ReadCap", KindWriteCap: "WriteCap", KindStorage: "Storage",
}

// String returns t as a script would write it.
func (t *Type) String() string {
	switch {
	case t.Decl != nil:
		return t.Decl.Name
	case t.Kind == KindFn:
		params := make([]string, len(t.Params))
		for i, p := range t.Params {
			params[i] = p.String()
		}
		return "(Fn [" + strings.Join(params, " ") + "] " + t.Elem.String() + ")"
	case t.Kind == KindMap:
		return "(Map " + t.Key.String() + " " + t.Elem.String() + ")"
	case t.Elem != nil:
		return "(" + kindNames[t.Kind] + " " + t.Elem.String() + ")"
	default:
		return kindNames[t.Kind]
	}
}
