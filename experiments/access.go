package experiments

import (
	"fmt"
	"maps"
	"slices"

	"github.com/claimgrid/claimgrid/configs/trust"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/paths"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// thisMachine is the place of every model on loopback or in a worker, as far as files go.
const thisMachine = "a model on this machine"

// Access lists the hosts, variables, outside files, programs and borrowed identities of the chosen
// cells, each with whether it has the grant that it needs.
func (e *Experiment) Access() []trust.Access {
	return e.policy().Review(e.survey())
}

// policy returns that of the options. Without one, a config is its caller's own, and a stored one a stranger's.
func (e *Experiment) policy() *trust.Policy {
	if e.options.Trust != nil {
		return e.options.Trust
	}
	return &trust.Policy{BuiltIn: e.options.Repeat == nil, Cure: "A stored run that does this cannot be repeated here."}
}

// permit refuses a run that lacks a grant.
func (e *Experiment) permit(options RunOptions) error {
	offline := options.Offline
	if e.options.Repeat != nil && !offline { // Load lets these pass, so that any stored run can be replayed
		if err := e.CheckAddresses(); err != nil {
			return err
		}
	}
	config := e.survey()
	if err := e.policy().Permit(config, offline); err != nil {
		return err
	}
	e.policy().NoteRun(config, options.Cache)
	return nil
}

// CheckAddresses refuses a stored config with a key in the path of a model's address.
func (e *Experiment) CheckAddresses() error {
	for _, spec := range e.namedModels() {
		if err := models.CheckAddress(spec); err != nil {
			return e.inputError(fmt.Errorf("models.%s: %w", spec.Name, err))
		}
	}
	return nil
}

func (e *Experiment) namedModels() (specs []*settings.Spec) {
	for _, name := range slices.Sorted(maps.Keys(e.config.Models)) {
		if spec, err := (&linker{Experiment: e}).model(name); err == nil { // Load has checked each
			specs = append(specs, spec)
		}
	}
	return specs
}

// survey finds all that the config would do. Any file that a cell reads is taken
// to reach every model that the cell may call.
func (e *Experiment) survey() trust.Config {
	c := trust.Config{Name: e.path, Text: e.config.Text(), Stored: e.options.Repeat != nil, Data: e.options.Data}
	if c.Stored {
		c.Text = e.text
	}
	s := &surveyor{Experiment: e, reaches: map[*settings.Spec]*reach{}, places: map[string]string{}}
	listed := map[trust.Use]bool{}
	for _, j := range e.chosenJobs() {
		for _, use := range s.reachOfJob(j).all() {
			if !listed[use] {
				listed[use], c.Uses = true, append(c.Uses, use)
			}
		}
	}

	declared := new(reach)
	for _, spec := range e.namedModels() {
		s.addModel(declared, spec)
		s.addKeys(declared, spec, spec.Name)
	}
	for _, source := range e.files.sources {
		s.addFile(declared, source)
	}
	c.Declared = slices.Concat(declared.uses, declared.files)
	return c
}

// A reach is what some components would do.
type reach struct {
	uses  []trust.Use // but for files
	files []trust.Use // as yet without a Place
	hosts []string    // that files would go to
}

// all returns the uses, with each file sent to each host.
func (r *reach) all() []trust.Use {
	uses := slices.Clone(r.uses)
	for _, file := range r.files {
		if r.hosts == nil {
			file.Harmless = true
			uses = append(uses, file)
		}
		for _, file.Place = range r.hosts {
			uses = append(uses, file)
		}
	}
	return uses
}

// A surveyor looks at each spec and each path once, however many jobs share it.
type surveyor struct {
	*Experiment
	reaches map[*settings.Spec]*reach
	places  map[string]string // where each path leads
}

func (s *surveyor) reachOfJob(j *job) *reach {
	whole := new(reach)
	for _, spec := range s.specsOf(j) {
		if s.reaches[spec] == nil {
			s.reaches[spec] = new(reach)
			s.addKeys(s.reaches[spec], spec, "")
		}
		part := s.reaches[spec]
		whole.uses, whole.files = append(whole.uses, part.uses...), append(whole.files, part.files...)
		for _, host := range part.hosts {
			whole.hosts = lists.AppendNew(whole.hosts, host)
		}
	}
	return whole
}

// addKeys adds what a spec's keys ask for, and those of all that it refers to.
// model is the name of its table, if it is a model.
func (s *surveyor) addKeys(r *reach, spec *settings.Spec, model string) {
	for key, value := range spec.All() {
		if key.Asks != nil {
			for _, grant := range key.Asks(spec, s.files.configDir) {
				r.uses = append(r.uses, trust.Use{Grant: grant, Model: model, Key: key.Name, Value: fmt.Sprint(value)})
			}
		}
		switch value := value.(type) {
		case settings.Source:
			// A stored run's prompt is the copy in its results, and has the checksum that they state.
			if _, stored := s.files.stored(fileName{key.Kind, value.Name}); !stored || key.Kind != settings.Prompt {
				s.addFile(r, value)
			}
		case *settings.Spec:
			if key.Kind == settings.Model {
				s.addModel(r, value)
				s.addKeys(r, value, value.Name)
			} else {
				s.addKeys(r, value, "")
			}
		}
	}
}

func (s *surveyor) addFile(r *reach, source settings.Source) {
	if source.Path == "" { // it is built in, or not at hand
		return
	}
	if s.places[source.Path] == "" {
		s.places[source.Path] = paths.Real(source.Path)
	}
	r.files = append(r.files, trust.Use{Grant: settings.Grant{Kind: settings.SendFile, Name: s.places[source.Path]}, Value: source.Name})
}

func (s *surveyor) addModel(r *reach, spec *settings.Spec) {
	to := (&linker{Experiment: s.Experiment}).providerOf(spec).Destination(spec)
	if to.Local {
		r.hosts = lists.AppendNew(r.hosts, thisMachine)
	} else {
		r.hosts = lists.AppendNew(r.hosts, to.Host)
	}
	if to.Host != "" {
		r.uses = append(r.uses, trust.Use{Grant: settings.Grant{Kind: settings.CallHost, Place: to.Host}, Harmless: true})
	}
	if to.Borrowed != "" {
		r.uses = append(r.uses, trust.Use{
			Grant: settings.Grant{Kind: settings.UseIdentity, Name: to.Borrowed, Place: to.Own},
			Model: spec.Name, Key: "identity", Value: to.Borrowed,
		})
	}
	for _, variable := range to.Variables {
		r.uses = append(r.uses, trust.Use{
			Grant:    settings.Grant{Kind: settings.SendVariable, Name: variable.Name, Place: to.Host},
			Harmless: to.Local || variable.Usual,
			Model:    spec.Name, Key: variable.Key, Value: spec.Text(variable.Key),
		})
	}
}
