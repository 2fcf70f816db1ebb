package ast

import "github.com/ecslisp/ecslisp/lang/internal/diag"

// ForEach is Turmeric's for-each, over a typed world or a struct of storages.
type ForEach struct {
	Node
	World  Expr
	Slot   *Local
	Fields []StorageField
	Body   []Expr
}

// StorageField is a storage that a ForEach visits, and the binding for its values.
type StorageField struct {
	Name  string
	Span  diag.Span
	Local *Local
}
