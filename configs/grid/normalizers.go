package grid

import (
	"maps"

	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/settings"
)

// normalizer returns the settings of a method of the task normalize, from its name or an inline table.
func (l *linker) normalizer(value any) (*settings.Spec, error) {
	table, isInline := value.(Table)
	if !isInline {
		table = Table{"method": value}
	}
	method, table, err := takeMethod(table, l.grid.Registry.Normalizers())
	if err != nil {
		return nil, err
	}
	return l.decode(method.Name, method.Keys, table)
}

// takeMethod is takeRow for a table's method. A shorthand gives the method that it stands for, with its settings.
func takeMethod(table Table, methods []runners.Definition) (runners.Definition, Table, error) {
	method, rest, err := takeRow("method", table, methods, methodName)
	if err != nil || method.ShortFor == nil {
		return method, rest, err
	}
	maps.Copy(rest, method.ShortFor)
	return takeRow("method", rest, methods, methodName)
}
