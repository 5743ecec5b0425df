package experiments

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/datasets/files"
	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/inorder"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/retrievers"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

// A Plan says what a run would do that the cache has not done already.
type Plan struct {
	Cells    []PlannedCell `json:"cells"`
	Shared   Calls         `json:"shared"` // of steps and stages, such as a corpus's embeddings
	Total    Calls         `json:"total"`
	Warnings []string      `json:"warnings,omitempty"`

	// PriceList names the built-in list, if some costs go by its prices. Those are in US dollars.
	PriceList string `json:"price_list,omitempty"`

	// Absent lists the data files that are not at hand, and Unplanned the cells
	// that need them. Run refuses those cells.
	Absent    []AbsentFile   `json:"absent,omitempty"`
	Unplanned []results.Cell `json:"unplanned,omitempty"`

	// Trainings are the fine-tunings and soups that the calls to make need, and that the cache lacks.
	Trainings []results.DerivedModel `json:"trainings,omitempty"`

	// RowsAtMost marks their rows as upper bounds, because a dataset's steps await replies.
	RowsAtMost bool `json:"rows_at_most,omitempty"`
}

// An AbsentFile is a data file that a config names and that is not at hand.
type AbsentFile struct {
	Name  string `json:"name"`            // as in the config
	Fetch string `json:"fetch,omitempty"` // the command that downloads it, if one does
}

// A PlannedCell is a cell with the calls that it needs. A call that several
// cells need is counted as one to make in the first of them.
type PlannedCell struct {
	results.Cell
	Calls Calls `json:"calls"`

	// ItemsAtMost marks Items as an upper bound, because the split's steps await replies.
	ItemsAtMost bool `json:"items_at_most,omitempty"`
}

// Plan checks all that Run would, and counts the calls that it would make. It runs the items
// against the cache in the given folder, each as far as the first reply that the cache lacks.
// No model is called or trained, and a data file that is not at hand is no error.
func (e *Experiment) Plan(ctx context.Context, cache string) (*Plan, error) {
	return e.plan(ctx, cache, nil)
}

// PlanBatch is Plan for a run with Batch, whose calls in batch jobs cost less.
func (e *Experiment) PlanBatch(ctx context.Context, cache string) (*Plan, error) {
	return e.plan(ctx, cache, new(models.Batches))
}

func (e *Experiment) plan(ctx context.Context, cache string, batches *models.Batches) (*Plan, error) {
	var notices []string
	options := RunOptions{Cache: cache, Offline: true, batches: batches, Notify: func(message string) { notices = append(notices, message) }}
	session := &Session{workspace: newWorkspace(ctx, e.Grid, options), options: options}
	session.workspace.progress = func(string) {} // only the models' notices belong in a plan

	p := &planner{workspace: session.workspace, planned: map[plannedSpec]bool{}, cells: map[*System][]PlannedCell{}}
	if err := errors.Join(p.addSystems(ctx, session), session.Close()); err != nil {
		return nil, err
	}
	p.addShared(session.Systems)
	for _, warning := range session.warnings(false) {
		p.Warnings = append(p.Warnings, warning.Text)
	}
	p.Warnings = slices.Concat(p.Warnings, retirements(e.Grid, time.Now()), models.LeftJobs(cache), p.missingKeys, notices)
	if e.Grid.ListedPrices(chosenModels(e.Grid)) != nil {
		p.PriceList = models.PriceListSource()
	}
	return &p.Plan, nil
}

// A planner fills in a plan.
type planner struct {
	Plan
	workspace   *workspace
	planned     map[plannedSpec]bool
	cells       map[*System][]PlannedCell
	missingKeys []string
}

// A plannedSpec is the digest of a system's settings, with its split.
type plannedSpec struct {
	split  *splits.Split
	digest string
}

func (p *planner) addSystems(ctx context.Context, session *Session) error {
	withoutData, err := session.build(files.IsAbsent)
	if err != nil {
		return err
	}
	for _, job := range withoutData {
		p.addUnplanned(job)
	}
	var derived []*training.Derived
	var prepared, unprepared []*System
	for _, s := range session.Systems {
		p.planned[plannedSpec{s.Job.Split, s.Job.Spec.Digest()}] = true
		derived = append(derived, s.derived...)
		if s.Unprepared == nil {
			prepared = append(prepared, s)
		} else {
			unprepared = append(unprepared, s)
		}
	}
	if err := training.CheckDeployments(p.workspace.ctx, derived); err != nil {
		return err
	}
	// One system at a time, so that the same cell is always the first to need a call. Unprepared
	// rows come last, so that a call which is certain is not taken for a repeat of one on those.
	for _, s := range slices.Concat(prepared, unprepared) {
		if err := p.addSystem(ctx, s); err != nil {
			return err
		}
	}
	for _, s := range session.Systems {
		p.Cells = append(p.Cells, p.cells[s]...)
	}
	return nil
}

func (p *planner) addSystem(ctx context.Context, s *System) error {
	defer s.release()
	p.checkKeys(s)
	// Rows that await replies are planned as they are, for the number and the size of the calls.
	estimated := models.StatusOf(s.Unprepared) == models.NotCached
	if s.Unprepared != nil && !estimated { // its items will fail without a call
		p.addCells(s, Calls{}, nil)
		return nil
	}
	calls, awaited, err := countCalls(ctx, p.workspace, s, p.hasMembersOf(s))
	if err != nil {
		return err
	}
	p.addCells(s, calls, s.cellWarnings)
	if estimated && len(s.models) > 0 { // its stages and its models were built on those rows too
		p.Shared.AtMost = true
		p.RowsAtMost = p.RowsAtMost || len(s.derived) > 0
	}
	for _, rows := range s.usedRows {
		for _, derived := range rows.derived {
			awaited[derived.Name()] = awaited[derived.Name()] || rows.unanswered != nil
		}
	}
	return p.addTrainings(ctx, s, awaited)
}

// hasMembersOf reports whether a system only combines others that all have cells in the plan, which count its calls.
func (p *planner) hasMembersOf(s *System) bool {
	isAbsent := func(member *settings.Spec) bool { return !p.planned[plannedSpec{s.Job.Split, member.Digest()}] }
	return s.Job.Method.Members != nil && !slices.ContainsFunc(s.Job.Method.Members(s.Job.Spec), isAbsent)
}

// checkKeys notes the missing API keys that a run of the system would stop at.
func (p *planner) checkKeys(s *System) {
	called := s.models
	if s.Unprepared != nil {
		called = s.Job.AllModels()
	}
	for _, model := range called {
		if err := p.workspace.trainer.CheckKey(model); err != nil {
			p.missingKeys = lists.AppendNew(p.missingKeys, "run will stop: "+err.Error())
		}
	}
}

func (p *planner) addCells(s *System, calls Calls, warnings []string) {
	p.Total.add(calls)
	for _, cell := range s.Job.Cells {
		cell.Items, cell.Warnings = len(s.Items), warnings
		p.cells[s] = append(p.cells[s], PlannedCell{cell, calls, s.scored.unanswered != nil})
		calls = Calls{} // the other outputs come from the same calls
	}
}

// addTrainings lists the system's derived models that the cache lacks, if a call to them is still to be made.
func (p *planner) addTrainings(ctx context.Context, s *System, awaited map[string]bool) error {
	// One model may be called only for the examples of another, as when it finds their hard negatives.
	examplesAwait := slices.ContainsFunc(s.derived, func(derived *training.Derived) bool {
		_, err := derived.Model(ctx)
		return models.StatusOf(err) == models.NotCached
	})
	for _, derived := range s.derived {
		_, err := derived.Model(ctx)
		if err == nil && !awaited[derived.Name()] && !examplesAwait {
			continue
		}
		if models.StatusOf(err) == models.NotCached { // its examples await replies, and nothing bounds the calls that follow those
			p.Shared.Unbounded = true
		}
		records, err := derived.Pending(ctx)
		if fault.EndsRun(err) || ctx.Err() != nil { // any other error will fail the items
			return cmp.Or(err, context.Cause(ctx))
		}
		p.Trainings = addModelsOf(s.Job, p.Trainings, records)
	}
	return nil
}

// addShared counts the calls of the steps and the stages, once the workspace is closed.
func (p *planner) addShared(systems []*System) {
	w := p.workspace
	p.Shared.addTried(w.shared.Calls)
	var counted []*splitRows
	for _, s := range systems {
		counted = lists.AppendNew(counted, s.usedRows...)
	}
	var ofSteps Calls
	var later models.MaxCalls
	for _, rows := range counted {
		ofSteps.addTried(rows.calls)
		later = later.Plus(rows.later)
	}
	if p.Shared.AtMost { // some stages were built on unprepared rows, so only the steps' calls are certain
		p.Shared.Seen, p.Shared.SeenCost = ofSteps.Seen, ofSteps.SeenCost
	}
	p.Shared.addLater(later, w)
	p.Total.add(p.Shared)
}

func (p *planner) addUnplanned(job *grid.Job) {
	data := p.workspace.grid.Files
	p.Unplanned = append(p.Unplanned, job.Cells...)
	for _, spec := range job.Specs() {
		for _, name := range data.Absent(spec) {
			p.Absent = lists.AppendNew(p.Absent, AbsentFile{name, data.FetchCommand(name)})
		}
	}
}

// plannedItem is what a plan learns from one item.
type plannedItem struct {
	tried []trace.Call
	later models.MaxCalls // the most calls that can follow a missing reply

	// ofTraining is the same for the training queries of a tuned retriever, which all the items of a build share.
	ofTraining models.MaxCalls
}

// countCalls runs a system's items offline. It also returns the names of the models that still have calls to answer.
// If other cells bound the calls that its method makes after a missing reply, those are left out.
func countCalls(ctx context.Context, w *workspace, s *System, bounded bool) (calls Calls, awaited map[string]bool, err error) {
	awaited = map[string]bool{}
	if len(s.models) == 0 && !s.runsProgram() {
		return calls, awaited, nil
	}
	counted := map[*build]bool{}
	batch := inorder.Batch[plannedItem]{
		Items: len(s.Items),
		Work:  func(ctx context.Context, i int) (plannedItem, error) { return planItem(ctx, s, i, bounded) },
		Keep: func(i int, item plannedItem) error {
			if b := s.buildOf(i); item.ofTraining != nil && !counted[b] {
				item.later, counted[b] = item.later.Plus(item.ofTraining), true
			}
			if s.Unprepared == nil {
				calls.addTried(item.tried)
			} else {
				calls.addLikely(item.tried)
			}
			calls.addLater(item.later, w)
			for _, call := range item.tried {
				awaited[call.Model] = awaited[call.Model] || !call.Answered() || s.Unprepared != nil
			}
			for name := range item.later {
				awaited[name] = true
			}
			return nil
		},
	}
	err = inorder.Run(ctx, widthOf(s), slices.Values([]inorder.Batch[plannedItem]{batch}))
	return calls, awaited, err
}

func planItem(ctx context.Context, s *System, i int, bounded bool) (plannedItem, error) {
	b := s.buildOf(i)
	a, err := s.attempt(ctx, b.method, i)
	if err != nil {
		return plannedItem{}, err
	}
	item := plannedItem{tried: a.calls()}
	goesOn := models.StatusOf(a.failure) == models.NotCached
	if !bounded && (goesOn || s.Unprepared != nil) { // a cached reply says nothing of a prompt that may yet change
		item.later = s.Job.Method.MostCalls(b.data.env, s.Job.Spec, a.item.Input).After(a.trace.Calls)
	}
	if untuned, ok := errors.AsType[*retrievers.UntunedError](a.failure); ok && !bounded {
		item.ofTraining = s.Job.Method.MostCalls(b.data.env, s.Job.Spec, a.item.Input).Times(untuned.Queries).After(untuned.Calls)
	}
	for k, done := range a.checks {
		prediction, failure := a.output(s.Job.Cells[k].Output)
		awaitsText := goesOn && failure != nil && prediction.Text == ""
		if !awaitsText && done.Pending == nil {
			continue
		}
		var most models.MaxCalls
		for _, c := range b.checks {
			most = most.Plus(c.method.MostCalls(c.spec, s.task.SourceOf(a.item.Input, a.trace.Evidence)))
		}
		item.later = item.later.Plus(most.After(done.calls))
	}
	for name, bound := range item.later {
		if bound.Tokens == 0 { // the component states no size, so the input's own has to do
			bound.Tokens = models.EstimateTokens(a.item.Input.Text)
			item.later[name] = bound
		}
	}
	return item, nil
}
