package server

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/runners/argument"
	"github.com/claimgrid/claimgrid/trace"
)

// An operation is a route that runs a system.
type operation struct {
	path    string
	sources []string // the fields that may hold documents
	verdict bool     // it asks for a verdict, and not for a summary
	search  bool     // a claim may come alone
}

func operations() []operation {
	return []operation{
		{path: "/v1/summarize", sources: []string{articleField, evidenceField}},
		{path: "/v1/retrieve-and-summarize", search: true},
		{path: "/v1/verify", sources: []string{articleField, evidenceField, summaryField}, verdict: true, search: true},
	}
}

// lack says why a system cannot perform the operation on documents from a source, if it cannot.
func (op operation) lack(s System, source string) string {
	switch {
	case op.verdict && !s.Verifies:
		return "gives no verdict, since it has no verifier"
	case !op.verdict && !s.Summarizes:
		return "writes no summary"
	case source == "" && !s.Searches:
		return "searches no corpus, so it needs documents with the claim"
	case source != "" && !s.Reads:
		return "reads only its own corpus"
	case source == summaryField && s.Summarizes:
		return `writes its own summary; one with method = "human" and a verifier judges yours`
	case source == summaryField && s.Selects:
		return "reads only the passages that it chooses, so it could pass over your summary"
	}
	return ""
}

// choose returns the system named, or else the first that fits. For a client's
// own documents it prefers one that reads them all.
func (s *Server) choose(op operation, q request) (System, *problem) {
	var names []string
	var fit []System
	unfit := problemf(http.StatusUnprocessableEntity, "no-system", "no system is served")
	for _, system := range s.systems {
		names = append(names, system.Name)
		if q.system != "" && q.system != system.Name {
			continue
		}
		if lack := op.lack(system, q.source); lack == "" {
			fit = append(fit, system)
		} else if q.system != "" {
			unfit = problemf(unfit.status, unfit.Code, "system %q %s", system.Name, lack)
		} else if len(names) == 1 {
			unfit = problemf(unfit.status, unfit.Code, "no system can answer this: the first, %q, %s", system.Name, lack)
		}
	}
	if q.system != "" && !slices.Contains(names, q.system) {
		unfit.Message = suggest.Unknown("system", clip(q.system), names).Error()
	}
	if len(fit) == 0 {
		return System{}, unfit
	}
	return fit[max(0, slices.IndexFunc(fit, func(s System) bool { return !s.Selects }))], nil
}

// An answer is the body of a success.
type answer struct {
	System   string            `json:"system"`
	Verdict  string            `json:"verdict,omitempty"`
	Summary  string            `json:"summary,omitempty"`
	Premises []answers.Premise `json:"premises"`
	Graph    string            `json:"graph,omitempty"`
	Evidence []trace.Passage   `json:"evidence"`
	Warnings []string          `json:"warnings"`
	Calls    []trace.Call      `json:"calls,omitempty"`

	Questions []answers.Question        `json:"questions,omitempty"`
	Documents []answers.DocumentVerdict `json:"documents,omitempty"`
}

func (s *Server) perform(op operation) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if a, p := s.work(w, r, op); p != nil {
			p.send(w)
		} else {
			send(w, http.StatusOK, a)
		}
	}
}

// work holds a slot, and frees it before the answer leaves, so a client that
// waits for each answer never needs two.
func (s *Server) work(w http.ResponseWriter, r *http.Request, op operation) (*answer, *problem) {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	default:
		return nil, problemf(http.StatusTooManyRequests, "busy",
			"the server is at its limit of %d requests at once: try again shortly", cap(s.slots))
	}
	q, p := readRequest(w, r, op.sources)
	if p != nil {
		return nil, p
	}
	if q.source == "" && !op.search {
		return nil, badRequest(`give "article" or "evidence"; /v1/retrieve-and-summarize takes a claim alone`)
	}
	system, p := s.choose(op, q)
	if p != nil {
		return nil, p
	}
	input, warnings, p := q.inputFor(system)
	if p != nil {
		return nil, p
	}

	ctx, cancel := context.WithTimeout(r.Context(), s.options.Timeout)
	defer cancel()
	item, err := system.Predict(ctx, input)
	item.Warnings = append(warnings, item.Warnings...)
	if !q.trace {
		item.Steps = nil
	}
	status := models.Status(item.Status)
	switch {
	case err == nil && status == models.OK:
		return answerOf(system, q.claim, item), nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, problemf(http.StatusGatewayTimeout, "timeout", "the system gave no answer within %v", s.options.Timeout)
	case ctx.Err() != nil: // or the client has left, and reads nothing
		return nil, problemf(http.StatusServiceUnavailable, "stopping", "%v", errStopping)
	case fault.IsInput(err):
		return nil, problemf(http.StatusUnprocessableEntity, "unusable", "system %q: %v", system.Name, err)
	case err != nil:
		s.options.Say("system %q: %v", system.Name, err)
		return nil, problemf(http.StatusInternalServerError, "internal", "the server has a fault, which its log names")
	}
	p = failed(status, item.Error)
	p.Calls = item.Steps
	return nil, p
}

func answerOf(system System, claim string, item results.Item) *answer {
	prediction := item.Prediction
	if !system.Verifies { // a baseline's guess must not pass for a verdict
		prediction.Label = ""
	}
	a := &answer{
		System: system.Name, Verdict: prediction.Label, Summary: prediction.Text, Calls: item.Steps,
		Premises: orEmpty(prediction.Premises), Warnings: orEmpty(item.Warnings),
		Evidence:  lists.AppendNew([]trace.Passage{}, item.Evidence...), // several voters may have read a passage
		Questions: prediction.Questions, Documents: prediction.Documents,
	}
	if len(a.Premises) > 0 {
		a.Graph = string(argument.SVG(claim, a.Premises, a.Verdict))
	}
	return a
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func (s *Server) listSystems(w http.ResponseWriter, _ *http.Request) {
	type entry struct {
		Name       string   `json:"name"`
		Dataset    string   `json:"dataset"`
		Language   string   `json:"language"`
		Labels     []string `json:"labels"`
		Summarizes bool     `json:"summarizes"`
		Verifies   bool     `json:"verifies"`
		Searches   bool     `json:"searches"`
		Reads      bool     `json:"reads"`
		Judges     bool     `json:"judges"`

		Fields         []string `json:"fields,omitempty"`
		DocumentFields []string `json:"document_fields,omitempty"`
	}
	entries := make([]entry, len(s.systems))
	for i, s := range s.systems {
		judges := operation{verdict: true}.lack(s, summaryField) == ""
		entries[i] = entry{
			s.Name, s.Dataset, s.Language, orEmpty(s.Labels), s.Summarizes, s.Verifies, s.Searches, s.Reads, judges, s.Fields, s.DocumentFields,
		}
	}
	send(w, http.StatusOK, map[string]any{"name": s.name, "systems": entries})
}
