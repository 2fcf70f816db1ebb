package expand

// primitiveDocs holds the usage and the help of the functions that only a macro's body can call.
// The other primitives go by the help of the builtins that they are named after.
var primitiveDocs = map[string][2]string{
	"second":      {"(second forms)", "The second of a list or a vector, or nil."},
	"nth":         {"(nth forms i default?)", "The form at index i. Without a default, a missing one is an error."},
	"list":        {"(list form...)", "A list of the arguments."},
	"vec":         {"(vec forms)", "A vector of the forms in a list."},
	"cons":        {"(cons form forms)", "A list of form, and then forms."},
	"mapcat":      {"(mapcat f forms...)", "A list of the lists that f gives, joined."},
	"nil?":        {"(nil? form)", "Whether form is nil."},
	"int?":        {"(int? form)", "Whether form is an int."},
	"number?":     {"(number? form)", "Whether form is an int or a float."},
	"string?":     {"(string? form)", "Whether form is a string."},
	"keyword?":    {"(keyword? form)", "Whether form is a keyword."},
	"symbol?":     {"(symbol? form)", "Whether form is a symbol."},
	"list?":       {"(list? form)", "Whether form is a list."},
	"vec?":        {"(vec? form)", "Whether form is a vector."},
	"map?":        {"(map? form)", "Whether form is a map."},
	"symbol-name": {"(symbol-name name)", "The text of a symbol or a keyword, as a string."},
	"str->sym":    {"(str->sym text)", "The symbol that is spelt as text."},
	"str-append":  {"(str-append form...)", "One string of all the arguments."},
	"dot-sym":     {"(dot-sym owner? field)", "The accessor .field, or with an owner, the form (.field owner)."},
	"gensym":      {"(gensym prefix?)", "A symbol that is unlike any other."},
}

// MacroFunctionDoc returns the help for a function that only a macro's body can call.
func MacroFunctionDoc(name string) (Doc, bool) {
	doc, ok := primitiveDocs[name]
	return Doc{Name: name, Kind: "function, inside a macro", Usage: doc[0], Help: doc[1]}, ok
}
