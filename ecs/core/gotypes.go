package core

import "reflect"

// goTypes says which key each Go type of the host stands for.
type goTypes map[reflect.Type]*Key

// Bind records that values of a Go type are values of a key.
func (r *Registry) Bind(t reflect.Type, k *Key) {
	if r.goTypes == nil {
		r.goTypes = goTypes{}
	}
	r.goTypes[t] = k
	r.Version++
}

// Bound returns the key that a Go type was bound to.
func (r *Registry) Bound(t reflect.Type) (*Key, bool) {
	k, ok := r.goTypes[t]
	return k, ok
}
