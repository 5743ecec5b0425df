package relay

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// mostForms bounds what is remembered where each item has a schema of its own.
const mostForms = 4096

// rejections stops the requests that the server rejects whatever their input, as for a setting
// that it does not know. It stops only those of one form, which for a chat is its schema,
// since the server may well take a chat without one.
type rejections struct {
	limit int
	stops Stops

	mu    sync.Mutex
	forms map[string]*formRecord
}

// A formRecord is how the requests of one form have fared.
type formRecord struct {
	accepted  bool
	complaint string
	rejected  int // in a row, with that complaint
	stop      error
}

func newRejections(concurrency int, stops Stops) *rejections {
	return &rejections{limit: concurrency + spareFailures, stops: stops, forms: map[string]*formRecord{}}
}

// recordOf returns the record of a job's form. Its caller holds the lock.
func (r *rejections) recordOf(job Job) *formRecord {
	form := job.Schema
	if job.Kind != endpoint.Chat {
		form = append([]byte(job.Kind), job.Body...)
	}
	if record := r.forms[string(form)]; record != nil {
		return record
	}
	if len(r.forms) >= mostForms {
		maps.DeleteFunc(r.forms, func(_ string, record *formRecord) bool { return record.stop == nil })
	}
	record := new(formRecord)
	r.forms[string(form)] = record
	return record
}

// check returns nil if a job may be sent.
func (r *rejections) check(job Job) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.recordOf(job).stop
}

// noteAccepted clears a form that has had an answer. A stored one counts too,
// because a resumed run sends just the items that were rejected.
func (r *rejections) noteAccepted(job Job, results []Result) {
	if slices.ContainsFunc(results, func(result Result) bool { return result.Err == nil }) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.recordOf(job).accepted = true
	}
}

// noteFailure counts only the rejections of lone inputs, because one bad text has its batch rejected at every halving.
func (r *rejections) noteFailure(job Job, err error) {
	failure, ok := errors.AsType[*endpoint.Error](err)
	if !ok || failure.Cause != endpoint.Rejected || len(job.Inputs) > 1 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	record := r.recordOf(job)
	if failure.Complaint != record.complaint {
		record.complaint, record.rejected = failure.Complaint, 0
	}
	record.rejected++
	if record.rejected < r.limit || record.accepted || record.stop != nil {
		return
	}
	reason := fmt.Sprintf("the server has rejected %d requests alike and accepted none, so check model and its settings (%v)", r.limit, err)
	record.stop = r.stops.announce(job.Model, reason, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		*record = formRecord{}
	})
}
