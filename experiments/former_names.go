package experiments

import (
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/settings"
)

// These go once their callers have switched.

type (
	Repeat  = grid.Repeat
	Dataset = splits.Raw
)

func Keys() []settings.Key          { return grid.Keys() }
func DatasetKeys() []settings.Key   { return grid.DatasetKeys() }
func PublishedKeys() []settings.Key { return grid.PublishedKeys() }

func (e *Experiment) Name() string                              { return e.Grid.Name }
func (e *Experiment) Task() datasets.Task                       { return e.Grid.Task.Task }
func (e *Experiment) Datasets() []Dataset                       { return e.Grid.Datasets.Raw() }
func (e *Experiment) CheckAddresses() error                     { return e.Grid.CheckAddresses() }
func (e *Experiment) OwnFiles() (own, runFiles map[string]bool) { return e.Grid.OwnFiles() }

func (e *Experiment) File(dataset, split string) (format string, file settings.Source, ok bool) {
	if s := e.Grid.Datasets.Split(dataset, split); s != nil {
		return s.Format.Name, s.File(), true
	}
	return "", file, false
}

func (e *Experiment) Encoding(dataset, split string) string {
	if s := e.Grid.Datasets.Split(dataset, split); s != nil {
		return s.Spec.Text("encoding")
	}
	return ""
}

func (e *Experiment) FileLanguage(dataset, split string) string {
	if s := e.Grid.Datasets.Split(dataset, split); s != nil {
		return s.Dataset.FileLanguage
	}
	return ""
}

func (e *Experiment) HasFolds(dataset, split string) bool {
	s := e.Grid.Datasets.Split(dataset, split)
	return s != nil && s.Folds() > 0
}

func (e *Experiment) TrainsOnOtherFile(dataset, split string) bool {
	s, train := e.Grid.Datasets.Split(dataset, split), e.Grid.Datasets.Split(dataset, splits.Train)
	return s != nil && train != nil && !s.SameFile(train)
}

func (e *Experiment) ChangedSettings(other *Experiment, cell results.Cell) []string {
	return grid.ChangedSettings(e.Grid, other.Grid, cell)
}

func (e *Experiment) PayOnlyFor(cell *results.Cell, ids []string) {
	if e.payOnlyFor == nil {
		e.payOnlyFor = map[*grid.Job][]string{}
	}
	e.payOnlyFor[e.Grid.JobOf(*cell)] = ids
}

func (e *Experiment) PaysInPart(cell results.Cell) bool {
	_, ok := e.payOnlyFor[e.Grid.JobOf(cell)]
	return ok
}
