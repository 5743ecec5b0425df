package runners

import "errors"

// Keep adds to an error the parts of the failed outputs that are still usable,
// such as the ranking beside a verdict that could not be read. The item is
// counted as failed, but those parts are stored and scored. They replace any
// that the error held before. Keep returns nil for a nil error.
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
