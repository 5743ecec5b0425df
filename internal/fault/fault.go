// Package fault marks the errors that end a command, as opposed to those that
// fail one item.
package fault

import (
	"errors"
	"fmt"
)

type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// Inputf reports bad usage, config or input, for exit status 2. The message
// says where, what, and what to do.
func Inputf(format string, args ...any) error {
	return inputError{fmt.Errorf(format, args...)}
}

// Input marks err as Inputf does. It returns nil for nil.
func Input(err error) error {
	if err == nil {
		return nil
	}
	return inputError{err}
}

// IsInput reports whether err comes from Input or Inputf.
func IsInput(err error) bool {
	return errors.As(err, new(inputError))
}

type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// Fatal marks a fault of the machine, such as a full disk, after which going
// on would lose work. It returns nil for nil.
func Fatal(err error) error {
	if err == nil {
		return nil
	}
	return fatalError{err}
}

// EndsRun reports whether err is marked by Input, Inputf or Fatal.
func EndsRun(err error) bool {
	return IsInput(err) || errors.As(err, new(fatalError))
}

// ErrNewer is the cause of an error about stored data of a later format.
var ErrNewer = errors.New("upgrade claimgrid to open it")
