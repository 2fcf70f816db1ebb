package types

// Tag is the storage that holds no values.
var Tag = &Type{Kind: KindStorage, Decl: &Decl{Name: "Tag"}, Elem: Nil}

// StorageOf returns (Storage elem).
func StorageOf(elem *Type) *Type { return &Type{Kind: KindStorage, Elem: elem} }
