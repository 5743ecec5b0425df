package models

import "slices"

// Answered reports whether the outcome of a call, nil included, is the model's
// last word, which the cache keeps. After any other, a rerun may bring a reply.
func Answered(err error) bool {
	return !slices.Contains([]Status{Errored, NotCached, Stopped}, StatusOf(err))
}
