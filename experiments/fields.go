package experiments

import (
	"fmt"
	"iter"
	"slices"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// fieldKeyOf is the key that names the fields in each member of a template's view.
var fieldKeyOf = map[string]string{models.ItemFields: "fields", models.DocumentFields: "document_fields"}

// fieldUses yields each mention of a field in a component's prompts, with the name of the prompt.
func fieldUses(component *settings.Spec) iter.Seq2[string, models.FieldUse] {
	return func(yield func(string, models.FieldUse) bool) {
		for key, value := range component.Walk() {
			prompt, _ := value.(settings.Source)
			if key.Kind != settings.Prompt || prompt.BuiltIn {
				continue
			}
			for _, use := range models.FieldsUsed(prompt) {
				if !yield(prompt.Name, use) {
					return
				}
			}
		}
	}
}

// checkPromptFields refuses a prompt or a retriever that uses a field which is not named for the split that its component works on.
func checkPromptFields(component *settings.Spec, split *splits.Split) error {
	named := map[string][]string{}
	for _, key := range fieldKeyOf {
		named[key] = split.Spec.Texts(key)
	}
	for key, value := range component.Walk() {
		if key.Name == fieldKeyOf[models.DocumentFields] && key.Kind == settings.Texts { // of a corpus of its own
			named[key.Name] = slices.Concat(named[key.Name], value.([]string))
		}
	}
	if err := checkSearchedFields(component, named[fieldKeyOf[models.DocumentFields]]); err != nil {
		return fmt.Errorf("dataset %q: %w", split.Dataset.Name, err)
	}
	for prompt, use := range fieldUses(component) {
		if !slices.Contains(named[fieldKeyOf[use.Member]], use.Name) {
			return fmt.Errorf("prompt %s uses .%s.%s, which dataset %q does not name: %s",
				prompt, use.Member, use.Name, split.Dataset.Name, fieldAdvice(use, named))
		}
	}
	return nil
}

// checkSearchedFields refuses a retriever that would search a field which the documents are not given.
func checkSearchedFields(component *settings.Spec, named []string) error {
	for key, value := range component.Walk() {
		if !key.DocumentFields {
			continue
		}
		for _, name := range value.([]string) {
			if !slices.Contains(named, name) {
				use := models.FieldUse{Member: models.DocumentFields, Name: name}
				advice := fieldAdvice(use, map[string][]string{fieldKeyOf[use.Member]: named})
				return fmt.Errorf("the documents have no field %q to search: %s", name, advice)
			}
		}
	}
	return nil
}

func fieldAdvice(use models.FieldUse, named map[string][]string) string {
	for member, key := range fieldKeyOf {
		if slices.Contains(named[key], use.Name) {
			return fmt.Sprintf("it is under %q, so write .%s.%s", key, member, use.Name)
		}
	}
	key := fieldKeyOf[use.Member]
	if near, ok := suggest.Nearest(use.Name, named[key]); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return fmt.Sprintf("add it to the dataset's key %q", key)
}

// checkTrainingFields refuses examples and fine-tuning rows that lack a field which a system's prompt shows.
func checkTrainingFields(system *settings.Spec, given []givenRows) error {
	for prompt, use := range fieldUses(system) {
		for _, rows := range given {
			if use.Member == models.ItemFields && !slices.Contains(rows.split.Spec.Texts(fieldKeyOf[use.Member]), use.Name) {
				return fmt.Errorf(`prompt %s uses .Fields.%s, and the system learns from %v, which does not name it: add it to "fields" there, `+
					`with field_columns.%[2]s = [] if those rows have no such column`, prompt, use.Name, rows.split)
			}
		}
	}
	return nil
}
