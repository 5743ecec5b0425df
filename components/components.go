// Package components lists the tasks, formats, methods, retrievers, providers and
// metrics that a config can name. That one list checks configs, supplies their
// defaults and writes the reference manual.
package components

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/metrics"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/preparation"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/runners"
	"github.com/claimgrid/claimgrid/runners/answerfile"
	"github.com/claimgrid/claimgrid/runners/checks"
	"github.com/claimgrid/claimgrid/runners/classify"
	"github.com/claimgrid/claimgrid/runners/command"
	"github.com/claimgrid/claimgrid/runners/justify"
	"github.com/claimgrid/claimgrid/runners/normalize"
	"github.com/claimgrid/claimgrid/runners/retrieve"
	"github.com/claimgrid/claimgrid/runners/tasks"
	"github.com/claimgrid/claimgrid/runners/verify"
	"github.com/claimgrid/claimgrid/runners/vote"
	"github.com/claimgrid/claimgrid/settings"
)

// A Registry holds every component that a config can name. To add your own,
// append it to the value that Builtins returns.
type Registry struct {
	Tasks      []tasks.Definition
	Formats    []datasets.Format
	Steps      []preparation.Definition // of a dataset's "prepare"
	Methods    []runners.Definition
	Retrievers []retrievers.Definition // each is also a method of any task whose whole answer is a ranking
	Providers  []models.Provider
	Metrics    []metrics.Definition
	Checks     []runners.CheckDefinition

	// Pure names those of your own rows whose results follow from their settings, inputs and model replies alone.
	// A run keeps their cells while these are unchanged, as it does for built-in rows. Other cells are always computed.
	Pure []string

	builtIn []string // the names of the rows that Builtins gave
}

// Builtins returns a new registry of claimgrid's own components.
func Builtins() *Registry {
	r := &Registry{
		Tasks:      []tasks.Definition{retrieve.Task(), normalize.Task(), classify.Task(), verify.Task(), justify.Task()},
		Formats:    datasets.Builtins(),
		Steps:      preparation.Builtins(),
		Methods:    slices.Concat(normalize.Builtins(), classify.Builtins(), verify.Builtins(), justify.Builtins(), vote.Builtins()),
		Retrievers: retrievers.Builtins(),
		Providers:  models.Builtins(),
		Metrics:    metrics.Builtins(),
		Checks:     checks.Builtins(),
	}
	r.builtIn = r.names()
	return r
}

// Format returns the format with the given name.
func (r *Registry) Format(name string) (datasets.Format, error) {
	return suggest.Find("format", name, r.Formats, func(f datasets.Format) string { return f.Name })
}

// Task returns the task with the given name. With an error it returns the zero
// Definition, whose answers have no part.
func (r *Registry) Task(name string) (tasks.Definition, error) {
	hasRow := slices.ContainsFunc(r.Tasks, func(task tasks.Definition) bool { return taskName(task) == name })
	hasMethods := slices.ContainsFunc(r.Methods, func(method runners.Definition) bool { return string(method.Task) == name })
	if hasMethods && !hasRow {
		return tasks.Definition{}, fmt.Errorf("the task %q has methods but no row: append one to the registry's Tasks", name)
	}
	task, err := suggest.Find("task", name, r.Tasks, taskName)
	if err != nil {
		return tasks.Definition{}, err
	}
	if err := task.Check(); err != nil {
		return tasks.Definition{}, err
	}
	return task, nil
}

func taskName(task tasks.Definition) string { return string(task.Task) }

// TasksOf returns the tasks that a format serves. Those that it names come first, in its order.
func (r *Registry) TasksOf(format datasets.Format) []tasks.Definition {
	var served []tasks.Definition
	for _, name := range format.Tasks {
		if task, err := r.Task(string(name)); err == nil {
			served = append(served, task)
		}
	}
	for _, task := range r.Tasks {
		if format.Serves(task.Task) && !slices.Contains(format.Tasks, task.Task) {
			served = append(served, task)
		}
	}
	return served
}

// TaskOfFormat returns the named one of the tasks that a format serves, or its first if the name is empty.
func (r *Registry) TaskOfFormat(format datasets.Format, name string) (tasks.Definition, error) {
	if name == "" && len(format.Tasks) > 0 {
		return r.Task(string(format.Tasks[0]))
	}
	task, err := suggest.Find("task", name, r.TasksOf(format), taskName)
	if err != nil {
		return task, fmt.Errorf("for the format %s: %w", format.Name, err)
	}
	return task, task.Check()
}

// MethodsOf returns the methods of a task. If its whole answer is a ranking, the retrievers are among them.
func (r *Registry) MethodsOf(task tasks.Definition) []runners.Definition {
	var methods []runners.Definition
	if task.OnlyRanks() {
		for _, retriever := range r.Retrievers {
			method := retrieve.Method(retriever)
			method.Task = task.Task
			methods = append(methods, method)
		}
	}
	for _, method := range r.Methods {
		if method.Task == task.Task {
			methods = append(methods, method)
		}
	}
	for _, method := range MethodsOfAnyTask(task.Shape) {
		if !slices.ContainsFunc(methods, func(own runners.Definition) bool { return own.Name == method.Name }) {
			methods = append(methods, method)
		}
	}
	return methods
}

// Normalizers returns the methods that can rewrite a query: those of the task normalize that answer from their input alone.
func (r *Registry) Normalizers() []runners.Definition {
	readsOthers := func(key settings.Key) bool { return key.Answers || key.Kind == settings.Systems }
	return slices.DeleteFunc(r.MethodsOf(normalize.Task()), func(method runners.Definition) bool {
		return slices.ContainsFunc(method.Keys, readsOthers)
	})
}

// MethodsOfAnyTask returns the methods that every task has, a user's own included, unless it has one of the same name.
func MethodsOfAnyTask(shape datasets.Shape) []runners.Definition {
	return []runners.Definition{command.Definition(shape), answerfile.Definition(shape.Task)}
}
