package data

// Shared reports whether a change to the object must go to a copy.
func (o *Object) Shared() bool { return o.shared.Load() }
