package experiments

import (
	"maps"
	"math/big"
	"slices"

	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/experiments/internal/manifest"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/models/cache"
	"github.com/claimgrid/claimgrid/results"
	"github.com/claimgrid/claimgrid/stages"
	"github.com/claimgrid/claimgrid/trace"
)

// This file writes the entries by which a later run finds this one's jobs unchanged.

// A workLog gathers the calls of a system's items, or of some shared work.
type workLog struct {
	replies  manifest.Replies
	uses     modelUses
	warnings []string
}

func (l *workLog) add(calls []trace.Call) {
	l.replies.Add(calls)
	l.uses.add(calls)
}

// store returns the work as a later run counts it, or nil if that run has to do it again.
func (f *changeFinder) store(log *workLog) *manifest.Work {
	if f == nil || log.replies.Unsettled {
		return nil
	}
	name, err := f.manifest.WriteReplies(&log.replies)
	if err != nil {
		return nil
	}
	work := &manifest.Work{Replies: name, Uses: log.uses.list(f.grid), Warnings: log.warnings}
	for i, use := range work.Uses {
		work.Uses[i].Calls, work.Uses[i].Cached = 0, use.Calls+use.Cached
	}
	return work
}

// noteWeights names the weights of the models that each system has used, while the session is open.
func (f *changeFinder) noteWeights(session *Session) {
	if f == nil {
		return
	}
	w := session.workspace
	for _, s := range session.Systems {
		used := slices.Clone(s.models)
		for _, rows := range s.usedRows {
			used = append(used, grid.StepModels(rows.Split)...)
		}
		var err error
		s.weights, err = weightsOf(w.ctx, w.env.Models, used)
		if err != nil {
			s.work = nil
		}
	}
}

// A sharedWork is the steps of a split, or the stages of one kind, that the same systems rest on.
type sharedWork struct {
	*manifest.Work          // nil if a later run has to do it again
	users          *big.Int // a bit for each system's number; zero if they are not known, and so stands for all
}

// storeShared divides the calls and warnings of a closed session's shared work among the systems that rest on them.
func (f *changeFinder) storeShared(session *Session) (all []sharedWork) {
	if f == nil {
		return nil
	}
	shared, users := session.workspace.shared, usersOfShared(session)
	type group struct {
		log   workLog
		users *big.Int
	}
	groups := map[string]*group{}
	logOf := func(stage string) *workLog {
		own := users[stages.Key(stage)]
		if own == nil {
			own = new(big.Int)
		}
		name := stages.Key(stage).Kind() + " " + own.Text(16)
		if groups[name] == nil {
			groups[name] = &group{users: own}
		}
		return &groups[name].log
	}
	for calls := shared.Calls; len(calls) > 0; {
		n := slices.IndexFunc(calls, func(call trace.Call) bool { return call.Stage != calls[0].Stage })
		if n < 0 {
			n = len(calls)
		}
		logOf(calls[0].Stage).add(calls[:n])
		calls = calls[n:]
	}
	for _, warning := range shared.Warnings {
		for _, stage := range shared.StagesThatWarned(warning) {
			log := logOf(stage)
			log.warnings = lists.AppendNew(log.warnings, warning)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		all = append(all, sharedWork{f.store(&groups[name].log), groups[name].users})
	}
	return all
}

// usersOfShared adds to the users of the stages those of each split's steps.
func usersOfShared(session *Session) map[stages.Key]*big.Int {
	users := session.workspace.env.Stages.Users()
	for _, s := range session.Systems {
		for _, rows := range s.usedRows {
			if users[rows.key] == nil {
				users[rows.key] = new(big.Int)
			}
			users[rows.key].SetBit(users[rows.key], s.number, 1)
		}
	}
	return users
}

// writeManifest follows a finished run. Without a manifest the next run only takes longer, so a failure is not reported.
func (f *changeFinder) writeManifest(r *run, session *Session, summary *results.Summary) {
	if f == nil {
		return
	}
	now := cache.StampOf(paths.Absolute(f.options.Cache))
	if now.Losses != f.cache.Losses {
		now.Replies = "" // so the next run looks the replies up
	}
	entries := map[string]*manifest.Entry{}
	for _, cell := range summary.Cells { // those that were not chosen keep their entries
		if entry := f.manifest.Entries[cell.ID]; entry != nil {
			entries[cell.ID] = entry
		}
	}
	for _, s := range session.withCells() {
		entry := f.entryOf(r, s)
		entry.Files, entry.Cache = r.folder.CellStamp(s.Job.Cells), now.Replies
		entries[s.Job.Cells[0].ID] = entry
	}
	f.manifest.Executable, f.manifest.Splits, f.manifest.Entries = f.executable(), r.folder.SplitStamp(), entries
	_ = f.manifest.Write()
}

func (f *changeFinder) entryOf(r *run, s *System) *manifest.Entry {
	if s.unchanged != nil {
		return s.unchanged.Entry
	}
	unsettled := &manifest.Entry{Weights: s.weights}
	if s.work == nil || s.Unprepared != nil {
		return unsettled
	}
	metrics := s.metricNames()
	entry := &manifest.Entry{
		Settled: true, Executable: f.executable().Checksum, Fingerprint: f.grid.Fingerprint(s.Job), Impure: f.usesImpure(s.Job, metrics),
		Weights: s.weights, Offline: f.options.Offline && len(s.weights) > 0,
		Items: *s.work, Metrics: metrics, Warnings: s.ownWarnings(), StepWarnings: s.stepWarnings(true), Derived: s.trained,
	}
	for _, work := range r.shared {
		if work.users.Sign() != 0 && work.users.Bit(s.number) == 0 {
			continue
		}
		if work.Work == nil {
			return unsettled
		}
		entry.Shared = append(entry.Shared, *work.Work)
	}
	for _, planned := range s.Job.Cells {
		cell := r.cells[planned.ID]
		entry.CellWarnings = append(entry.CellWarnings, cell.AllWarnings())
	}
	for _, rows := range s.usedRows {
		if rows.record != nil {
			entry.Prepared = append(entry.Prepared, rows.record.File)
		}
	}
	return entry
}

// unchangedWork returns the work that the unchanged jobs would have added to the run's own. Shared work counts once.
func unchangedWork(r *run, session *Session) (all []manifest.Work) {
	counted := map[string]bool{}
	for _, work := range r.shared {
		if work.Work != nil {
			counted[work.Replies] = true
		}
	}
	for _, s := range session.checked {
		if s.unchanged == nil {
			continue
		}
		all = append(all, s.unchanged.Items)
		for _, work := range s.unchanged.Shared {
			if counted[work.Replies] {
				work.Uses = nil
			}
			all, counted[work.Replies] = append(all, work), true
		}
	}
	return all
}
