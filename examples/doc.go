// Package examples shows claimgrid as a Go library: scoring a run, and adding a
// retriever and a method of your own to an experiment.
package examples
