package index

import "unsafe"

// An index is stored as it lies in memory, so nothing is converted on the way. A machine of the other byte order finds the file damaged.

// plain types have neither pointers nor padding.
type plain interface {
	byte | uint32 | uint64 | Posting | Run | Shape
}

// cast returns the same memory as values of another type, for which it must be aligned.
func cast[To, From plain](values []From) []To {
	length := len(values) * sizeOf[From]() / sizeOf[To]()
	if length == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(&values[0])), length)
}

// cut returns the n values at the start of content, and the rest.
func cut[T plain](content []byte, n int) (values []T, rest []byte) {
	size := n * sizeOf[T]()
	return cast[T](content[:size]), content[size:]
}

func sizeOf[T plain]() int { return int(unsafe.Sizeof(*new(T))) }

// asString returns the same memory as a string. It must not be changed afterwards.
func asString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
