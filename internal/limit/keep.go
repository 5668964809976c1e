package limit

import "slices"

// KeepLast appends to a copy of list, and drops the oldest beyond most.
func KeepLast[T any](list []T, item T, most int) []T {
	return append(slices.Clone(list[max(0, len(list)+1-most):]), item)
}
