package runners

import "errors"

// Keep returns err together with what is usable of the outputs that it fails,
// such as the ranking beside a verdict that could not be read. The item is
// counted as failed, and yet those parts are stored and scored. They replace any
// that err held before. Keep returns nil for a nil error.
func Keep(err error, parts Outputs) error {
	if err == nil {
		return nil
	}
	return &partialFailure{err, parts}
}

// Kept returns the parts that Keep gave to err, or nil.
func Kept(err error) Outputs {
	failure, ok := errors.AsType[*partialFailure](err)
	if !ok {
		return nil
	}
	return failure.parts
}

type partialFailure struct {
	error
	parts Outputs
}

func (f *partialFailure) Unwrap() error { return f.error }
