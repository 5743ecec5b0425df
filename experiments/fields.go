package experiments

import (
	"fmt"
	"slices"

	"github.com/claimgrid/claimgrid/datasets/splits"
	"github.com/claimgrid/claimgrid/internal/suggest"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
)

// fieldKeyOf is the key that names the fields in each member of a template's view.
var fieldKeyOf = map[string]string{models.ItemFields: "fields", models.DocumentFields: "document_fields"}

// checkPromptFields refuses a component with a prompt that uses a field which is not named
// for a split. The component works on the split's rows, or learns from them.
func checkPromptFields(component *settings.Spec, split *splits.Split) error {
	named := map[string][]string{}
	for _, key := range fieldKeyOf {
		named[key] = slices.Clone(split.Spec.Texts(key))
	}
	var prompts []settings.Source
	for key, value := range component.Walk() {
		source, _ := value.(settings.Source)
		if key.Kind == settings.Prompt && !source.BuiltIn {
			prompts = append(prompts, source)
		}
		if key.Name == fieldKeyOf[models.DocumentFields] && key.Kind == settings.Texts { // of a corpus of its own
			named[key.Name] = append(named[key.Name], value.([]string)...)
		}
	}
	for _, prompt := range prompts {
		for _, use := range models.FieldsUsed(prompt) {
			if !slices.Contains(named[fieldKeyOf[use.Member]], use.Name) {
				return fmt.Errorf("prompt %s uses .%s.%s, which is not named for %v: %s",
					prompt.Name, use.Member, use.Name, split, fieldAdvice(use, named))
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
