package grid

import (
	"github.com/claimgrid/claimgrid/settings"
)

// normalizer returns the settings of a method of the task normalize, from its name or an inline table.
func (l *linker) normalizer(value any) (*settings.Spec, error) {
	table, isInline := value.(Table)
	if !isInline {
		table = Table{"method": value}
	}
	method, table, _, err := takeMethod(table, l.grid.Registry.Normalizers())
	if err != nil {
		return nil, err
	}
	return l.decode(method.Name, method.Keys, table)
}
