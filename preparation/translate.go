package preparation

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/datasets"
	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

//go:embed translate.tmpl
var translatePrompt string

// translateStep follows Amatya and Setty (2025), who train on rows translated
// from the languages that have many.
func translateStep() Definition {
	parts := []string{"text", "target", "evidence"}
	return Definition{
		Name: "translate",
		Help: "has a model translate a row, in one call for each of its texts, and drops a row that it fails on",
		Keys: append(askKeys(translatePrompt),
			settings.Key{Name: "to", Kind: settings.Text, Help: "the language to translate into; the dataset's if not given"},
			settings.Key{Name: "parts", Kind: settings.Texts, Default: parts, Choices: parts, Help: "what to translate, of the parts that a row has"},
		),
		Result: "translated",
		Build:  buildTranslate,
	}
}

type translateView struct{ Text, From, To string }

type translator struct {
	ask   asker
	to    string
	parts []string
}

func buildTranslate(env Env, spec *settings.Spec) (Step, error) {
	t := translator{to: cmp.Or(spec.Text("to"), env.Language), parts: spec.Texts("parts")}
	switch {
	case t.to == "":
		return nil, errors.New(`name the language to translate into, with the step's key "to" or the dataset's "language"`)
	case languages.IsUnknownCode(t.to):
		return nil, fmt.Errorf("%q is no language code that claimgrid knows: give a code such as deu, or the language's name", t.to)
	case len(t.parts) == 0:
		return nil, errors.New(`key "parts": name one part or more`)
	}
	var err error
	t.ask, err = newAsker(env, spec, models.Request{Step: "translate"}, translateView{})
	return t.row, err
}

func (t translator) row(ctx context.Context, row datasets.Item) (datasets.Item, error) {
	from, to := languages.Name(row.Input.Language), languages.Name(t.to)
	if from == to {
		return row, nil
	}
	row.Input.Evidence, row.Gold.OtherTexts = slices.Clone(row.Input.Evidence), slices.Clone(row.Gold.OtherTexts)
	texts := t.textsOf(&row)
	errs := trace.Parallel(ctx, len(texts), func(ctx context.Context, i int) error {
		source := *texts[i]
		reply, err := t.ask(ctx, translateView{source, from, to})
		if err == nil {
			*texts[i], err = readTranslation(reply, source, to)
		}
		switch {
		case !models.Answered(err):
			*texts[i] = t.to + ": " + source // a stand-in, which no cache may take for the original
		case err == nil && *texts[i] == strings.TrimSpace(source):
			trace.Warn(ctx, "step translate got a text back unchanged")
		}
		return err
	})
	if slices.Contains(t.parts, "text") {
		row.Input.Language = t.to
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return !models.Answered(err) }); i >= 0 {
		return row, errs[i]
	} else if err := cmp.Or(errs...); err != nil {
		return row, Drop(string(models.StatusOf(err)), err.Error())
	}
	return row, nil
}

var paragraphBreak = regexp.MustCompile(`\n\s*\n`)

// readTranslation goes by the source, which may itself have a lead-in, a fence,
// tags or a closing note. Only what the reply has beyond those is the model's own.
func readTranslation(reply models.Reply, source, language string) (string, error) {
	source = strings.ReplaceAll(source, "：", ":")
	added := func(mark string) bool { return strings.Count(reply.Text, mark) > strings.Count(source, mark) }
	text := reply.Text
	if text == "" || slices.ContainsFunc([]string{":", "```", "<", "{"}, added) {
		var err error
		text, err = reply.Prose("translation", "translated", strings.ToLower(language))
		if err != nil {
			return "", err
		}
	}
	if len(paragraphBreak.FindAllString(text, -1)) > strings.Count(source, "\n") {
		return "", models.Failf(models.Unreadable, "the reply has more paragraphs than the text has lines, so some may be remarks")
	}
	return text, nil
}

// textsOf points to the texts of a row that are to be translated.
func (t translator) textsOf(row *datasets.Item) []*string {
	var texts []*string
	add := func(part string, text *string) {
		if slices.Contains(t.parts, part) && strings.TrimSpace(*text) != "" {
			texts = append(texts, text)
		}
	}
	add("text", &row.Input.Text)
	add("target", &row.Gold.Text)
	for i := range row.Gold.OtherTexts {
		add("target", &row.Gold.OtherTexts[i])
	}
	for i := range row.Input.Evidence {
		add("evidence", &row.Input.Evidence[i].Text)
	}
	return texts
}
