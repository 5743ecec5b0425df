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
	"github.com/claimgrid/claimgrid/models/ask"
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
		Keys: append(ask.Keys(translatePrompt),
			settings.Key{Name: "to", Kind: settings.Text, Help: "the language to translate into; the dataset's if not given"},
			settings.Key{
				Name: "parts", Kind: settings.Texts, Default: parts, Choices: parts,
				Help: "what to translate, of the parts that a row has",
			},
		),
		Result: "translated",
		Build:  buildTranslate,
		MaxCalls: func(spec *settings.Spec, row datasets.Item) models.MaxCalls {
			var calls models.MaxCalls
			for _, text := range textsOf(&row, spec.Texts("parts")) {
				calls = calls.Plus(models.MaxChats(1, spec.Spec("model"), models.EstimateTokens(spec.Source("prompt").Text+*text)))
			}
			return calls
		},
	}
}

type translateView struct {
	Text, From, To string
	ask.Named
}

type translator struct {
	asker ask.Asker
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
	t.asker, err = env.Asker(spec, ask.Question{Step: "translate", Sample: translateView{}})
	return t.row, err
}

func (t translator) row(ctx context.Context, row datasets.Item) (datasets.Item, error) {
	from, to := languages.Name(row.Input.Language), languages.Name(t.to)
	if from == to {
		return row, nil
	}
	row.Input.Evidence, row.Gold.OtherTexts = slices.Clone(row.Input.Evidence), slices.Clone(row.Gold.OtherTexts)
	texts := textsOf(&row, t.parts)
	err := models.Gravest(trace.Parallel(ctx, len(texts), func(ctx context.Context, i int) (err error) {
		*texts[i], err = t.translate(ctx, translateView{*texts[i], from, to, ask.FieldsOf(row.Input.Fields)})
		return err
	})...)
	status := models.StatusOf(err)
	switch {
	case !status.Final():
		return datasets.Item{}, err
	case err != nil:
		return datasets.Item{}, Drop(string(status), err.Error())
	}
	if slices.Contains(t.parts, "text") {
		row.Input.Language = t.to
	}
	return row, nil
}

func (t translator) translate(ctx context.Context, view translateView) (string, error) {
	reply, err := t.asker.Ask(ctx, view)
	if err != nil {
		return "", err
	}
	translation, err := readTranslation(reply, view.Text, view.To)
	if err == nil && translation == strings.TrimSpace(view.Text) {
		trace.Warn(ctx, "step translate got a text back unchanged")
	}
	return translation, err
}

var paragraphBreak = regexp.MustCompile(`\n\s*\n`)

// readTranslation compares the reply with the source, which may itself have a lead-in, a
// fence, tags or a closing note. It takes only the further ones for the model's remarks.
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
func textsOf(row *datasets.Item, parts []string) []*string {
	var texts []*string
	add := func(part string, text *string) {
		if slices.Contains(parts, part) && strings.TrimSpace(*text) != "" {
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
