package retrievers

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/languages"
	"github.com/claimgrid/claimgrid/internal/lists"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/ask"
	"github.com/claimgrid/claimgrid/models/schema"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

var (
	//go:embed prompts/rewrite_query.tmpl
	queryPrompt string

	//go:embed prompts/rewrite_document.tmpl
	documentPrompt string

	//go:embed prompts/rewrite_queries.tmpl
	queriesPrompt string
)

// What a model may write in place of a query.
const (
	writeQuery    = "query"
	writeDocument = "document" // HyDE (Gao, Ma, Lin and Callan, 2023), or with keep_query, query2doc (Wang, Yang and Wei, 2023)
	writeQueries  = "queries"
)

func llmRewriteDefinition() Definition {
	keys := []settings.Key{
		{
			Name: "write", Kind: settings.Text, Default: writeQuery, Choices: []string{writeQuery, writeDocument, writeQueries},
			Help: "what the model writes: a better query, a document that might answer it, or several queries, whose rankings are fused",
		},
		{
			Name: "queries", Kind: settings.Int, Default: 3, Range: settings.Between(2, 100),
			When: settings.When{Key: "write", Is: []string{writeQueries}}, Help: "how many queries are asked for",
		},
	}
	for _, key := range ask.Keys(queryPrompt) {
		if key.Name != "prompt" {
			keys = append(keys, key)
			continue
		}
		for _, builtIn := range [][2]string{{writeQuery, queryPrompt}, {writeDocument, documentPrompt}, {writeQueries, queriesPrompt}} {
			key.When, key.Default = settings.When{Key: "write", Is: []string{builtIn[0]}}, builtIn[1]
			keys = append(keys, key)
		}
	}
	return Definition{
		Name:  "llm-rewrite",
		Help:  "a retriever searches with what a chat model writes for the query",
		Keys:  rewriteKeys(keys...),
		Build: buildLLMRewrite,
		MaxCalls: func(env Env, spec *settings.Spec, scope Scope) models.MaxCalls {
			writing := models.MaxChats(1, spec.Spec("model"), promptTokens(spec, scope))
			return writing.Plus(searchCalls(env, spec, scope).Times(max(1, spec.Int("queries"))))
		},
	}
}

// rewriteData is what the prompts of llm-rewrite are rendered with.
type rewriteData struct {
	Query    string
	Language string // its English name
	Count    int    // of the queries that are asked for
	ask.Named
}

func buildLLMRewrite(env Env, spec *settings.Spec) (Retriever, error) {
	write, count := spec.Text("write"), max(1, spec.Int("queries"))
	question := ask.Question{
		Step: "write " + write, Sample: rewriteData{},
		MustShow: []ask.Part{{One: rewriteData{}, Other: rewriteData{Query: "a query"}, Complaint: "never shows the query: add {{.Query}}"}},
	}
	if write == writeQueries {
		question.Schema = schema.Object(schema.Key("queries", schema.Array(schema.Key("items", schema.String()))))
	}
	asker, err := env.Asker(spec, question)
	if err != nil {
		return nil, err
	}
	if write == writeDocument {
		asker.OnCutOff = func(ctx context.Context) { trace.Count(ctx, "cut-off", 1) }
	}
	return newRewriting(env, spec, func(ctx context.Context, query Query) ([]string, error) {
		view := rewriteData{wording.OneLine(query.Text), languages.Name(query.Language), count, ask.FieldsOf(query.Fields)}
		reply, err := asker.Ask(ctx, view)
		if err != nil {
			return nil, err
		}
		var text string
		switch write {
		case writeQueries:
			return queriesOf(reply, count)
		case writeDocument:
			text, err = reply.Prose("document", "passage")
		default:
			text, err = reply.Line("query", "search query")
		}
		return []string{text}, err
	})
}

// queriesOf returns the first distinct queries of a reply.
func queriesOf(reply models.Reply, most int) ([]string, error) {
	var written map[string]any
	if err := reply.JSON(&written); err != nil {
		return nil, err
	}
	var queries []string
	entries, _ := written["queries"].([]any)
	for _, entry := range entries {
		if object, isObject := entry.(map[string]any); isObject {
			entry = object["query"]
		}
		query, isText := entry.(string)
		if !isText {
			return nil, models.Failf(models.Unreadable, `one of the reply's "queries" is not a text`)
		}
		queries = lists.AppendNew(queries, wording.OneLine(query))
	}
	queries = slices.DeleteFunc(queries, func(query string) bool { return strings.TrimSpace(query) == "" || models.IsPlaceholder(query) })
	if len(queries) == 0 {
		return nil, models.Failf(models.Unreadable, `the reply has no list of "queries"`)
	}
	return queries[:min(most, len(queries))], nil
}
