package lists

import "slices"

// InOrderOf returns the list's elements that order has, in that order, and then its others.
func InOrderOf[T comparable](order, list []T) []T {
	first := slices.DeleteFunc(append([]T{}, order...), func(element T) bool { return !slices.Contains(list, element) })
	return AppendNew(first, list...)
}
