//go:build python && linux

package worker_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/trace"
)

func TestEmbeddingsEqualSentenceTransformers(t *testing.T) {
	const name = "sentence-transformers/all-MiniLM-L6-v2"
	long := strings.Join(slices.Repeat(expected.Texts, 30), " ")
	request := models.EmbedRequest{Texts: append(slices.Clone(expected.Texts), long)}
	vectors, err := model(t, name, table{"truncate": true}).Embed(t.Context(), request)
	must(t, err)
	for i, want := range expected.Vectors {
		same(t, "dimensions", len(vectors[i]), 384)
		for j := range want {
			near(t, request.Texts[i][:8], float64(vectors[i][j]), want[j])
		}
	}
	ctx, record := trace.Start(t.Context())
	byDefault, err := model(t, name, nil).Embed(ctx, request)
	must(t, err)
	same(t, "texts cut by default", record.Counts["truncated"], 1)
	near(t, "the text that was cut", float64(byDefault[len(vectors)-1][0]), float64(vectors[len(vectors)-1][0]))

	_, err = model(t, name, table{"truncate": false}).Embed(t.Context(), request)
	wantStatus(t, err, models.TooLong, "the model takes 256")
}

func TestEncodersEqualTransformers(t *testing.T) {
	texts, nli := expected.Texts, model(t, "./nli", nil)
	var pairs []models.Pair
	for _, text := range texts {
		pairs = append(pairs, models.Pair{First: texts[0], Second: text})
	}
	classes, err := nli.Classify(t.Context(), "", texts)
	must(t, err)
	entailments, err := nli.Entail(t.Context(), "", pairs)
	must(t, err)
	scores, err := model(t, "./ranker", nil).Rerank(t.Context(), "", texts[0], texts)
	must(t, err)
	for i, text := range texts {
		for label, want := range expected.Classes[i] {
			near(t, text+": "+label, classes[i][label], want)
		}
		near(t, text+": entails", entailments[i].Entails, expected.PairClasses[i]["entailment"])
		near(t, text+": contradicts", entailments[i].Contradicts, expected.PairClasses[i]["contradiction"])
		near(t, text+": score", scores[i], expected.Scores[i])
	}

	entities, err := model(t, "./tagger", nil).Tag(t.Context(), "", texts)
	must(t, err)
	same(t, "entities", entities, expected.Entities)
	if len(slices.Concat(entities...)) < 3 {
		t.Errorf("%v are too few entities to tell by", entities)
	}
}

func TestManyBatchesEqualPlainPassesOfOneText(t *testing.T) {
	plain := expected.OneByOne
	same(t, "architectures", len(plain.Scores), 5)
	for name, want := range plain.Scores {
		scores, err := model(t, "./"+name, nil).Rerank(t.Context(), "", expected.Texts[0], plain.Texts)
		must(t, err)
		for i, text := range plain.Texts {
			near(t, name+": "+text, scores[i], want[i])
		}
	}
	vectors, err := model(t, "./embedder", nil).Embed(t.Context(), models.EmbedRequest{Texts: plain.Texts})
	must(t, err)
	for i, text := range plain.Texts {
		same(t, "dimensions", len(vectors[i]), 8)
		for j, want := range plain.Vectors[i] {
			near(t, text, float64(vectors[i][j]), want)
		}
	}
}

func TestABatchOfChatsEqualsGenerate(t *testing.T) {
	for name, replies := range expected.Replies {
		m := model(t, "./"+name, table{"max_tokens": 6})
		ctx, record := trace.Start(t.Context())
		trace.Parallel(ctx, len(replies), func(ctx context.Context, i int) error {
			_, err := m.Chat(ctx, models.Request{Messages: turns(expected.Texts[i])})
			return err
		})
		for i, want := range replies {
			call, status := record.Calls[i], map[bool]models.Status{true: models.OK, false: models.CutOff}[want.Ended]
			same(t, name, []any{call.Reply, call.Status, call.Usage.InputTokens, call.Usage.OutputTokens}, []any{want.Text, status, want.Tokens[0], want.Tokens[1]})
		}
	}
}

func TestSamplingFollowsTheSeedAlone(t *testing.T) {
	m := model(t, "./causal", table{"max_tokens": 8, "temperature": 2.0, "top_p": 0.95})
	sample := func(ctx context.Context, seed, repeat int) string {
		reply, _ := m.Chat(ctx, models.Request{Messages: turns("thank you"), Seed: &seed, Repeat: repeat})
		return reply.Text
	}
	together := make([]string, 4)
	trace.Parallel(t.Context(), len(together), func(ctx context.Context, i int) error { together[i] = sample(ctx, i, 0); return nil })
	for seed, want := range together {
		same(t, "alone", sample(t.Context(), seed, 1), want)
	}
	same(t, "distinct replies", len(slices.Compact(together)), 4)
}

func TestStop(t *testing.T) {
	words := strings.Fields(expected.Replies["causal"][0].Text)
	last := words[len(words)-1]
	reply, err := model(t, "./causal", table{"max_tokens": 6, "stop": last}).Chat(t.Context(), models.Request{Messages: turns(expected.Texts[0])})
	must(t, err)
	same(t, "reply", reply.Text, strings.Join(words[:slices.Index(words, last)], " "))
}

func TestALongInputIsNeverCutInSilence(t *testing.T) {
	long := strings.Repeat("taxes ", 40)
	chat := func(ctx context.Context, m *models.Model) error {
		_, err := m.Chat(ctx, models.Request{Messages: turns(long)})
		return err
	}
	for name, call := range map[string]func(context.Context, *models.Model) error{
		"./causal": chat, "./seq2seq": chat,
		"./tagger": func(ctx context.Context, m *models.Model) error { _, err := m.Tag(ctx, "", []string{long}); return err },
		"./ranker": func(ctx context.Context, m *models.Model) error {
			_, err := m.Rerank(ctx, "", "taxes", []string{"rose", long})
			return err
		},
	} {
		uncut := table{}
		if name == "./ranker" { // it alone cuts by default
			uncut["truncate"] = false
		}
		wantStatus(t, call(t.Context(), model(t, name, uncut)), models.TooLong, "and the model takes 3")
		ctx, record := trace.Start(t.Context())
		if err := call(ctx, model(t, name, table{"truncate": true, "context_window": 20})); models.StatusOf(err) != models.CutOff {
			must(t, err)
		}
		same(t, name+": texts cut", record.Counts["truncated"], 1)
		if tokens := record.Calls[len(record.Calls)-1].Usage.InputTokens; tokens > 20 {
			t.Errorf("%s read %d tokens", name, tokens)
		}
	}
}

func TestAnUnfitModelIsStopped(t *testing.T) {
	_, err := model(t, "./encoder", table{"concurrency": 1}).Classify(t.Context(), "", expected.Texts)
	wantStatus(t, err, models.Stopped, "fine-tune it")
	_, err = model(t, "./nli", table{"concurrency": 1}).Rerank(t.Context(), "", "taxes", expected.Texts)
	wantStatus(t, err, models.Stopped, "has 3 labels")
	_, err = model(t, "./nli", table{"device": "cuda:99"}).Classify(t.Context(), "", []string{"all"})
	wantStatus(t, err, models.Stopped, "on cuda:99")
}

func TestAModelsCodeRunsOnlyIfTrusted(t *testing.T) {
	ran := func() bool { _, err := os.Stat(filepath.Join(root, "ran")); return err == nil }
	_, err := model(t, "./own", nil).Classify(t.Context(), "", expected.Texts)
	wantStatus(t, err, models.Stopped, "trust_remote_code")
	_, err = model(t, "./own-module", nil).Embed(t.Context(), models.EmbedRequest{Texts: expected.Texts})
	wantStatus(t, err, models.Stopped, "trust_remote_code")
	same(t, "ran without trust", ran(), false)

	_, err = model(t, "./own", table{"trust_remote_code": true}).Classify(t.Context(), "", expected.Texts)
	must(t, err)
	same(t, "ran with trust", ran(), true)
}
