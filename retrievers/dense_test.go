package retrievers_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
)

func (r *rig) embeddedTexts() []string {
	var texts []string
	for _, request := range r.server.Requests() {
		texts = append(texts, request.Texts...)
	}
	slices.Sort(texts)
	return texts
}

func TestDenseRanksByCosineAndEmbedsEachTextOnce(t *testing.T) {
	r := newRig(t, nil)
	dense := inline{"method": "dense", "model": "m"}
	query := over("red bridge", "blue river", "red bridge", "red wine", " ", "red bridge")
	got := r.search(dense, query)
	got.wantIDs(t, "d4 d1 d2 d3 d0")
	for i, want := range []float64{1, 1, 0.5, 0, 0} {
		if math.Abs(got.hits[i].Score-want) > 1e-7 {
			t.Errorf("hit %d is %v, want the score %v", i, got.hits[i], want)
		}
	}

	query.Text, query.Limit = "blue river", 1
	r.search(dense, query).wantIDs(t, "d0")
	if len(r.shared.Calls) != 4 {
		t.Errorf("two searches recorded %d calls for four documents with text", len(r.shared.Calls))
	}
	r.restart(true).search(dense, query).wantIDs(t, "d0")
	if want := []string{"blue river", "red bridge", "red wine"}; !slices.Equal(r.embeddedTexts(), want) {
		t.Errorf("embedded %q, want %q", r.embeddedTexts(), want)
	}
}

func TestDensePrefixesKeepMatricesApart(t *testing.T) {
	r := newRig(t, nil)
	query := over("dam", "flood", "")
	r.search(inline{"method": "dense", "model": "m", "query_prefix": "Q: ", "document_prefix": "D: "}, query)
	r.search(inline{"method": "dense", "model": "m"}, query)
	if want := []string{"D: flood", "Q: dam", "dam", "flood"}; !slices.Equal(r.embeddedTexts(), want) {
		t.Errorf("embedded %q, want %q", r.embeddedTexts(), want)
	}
}

func TestDenseEmbedsACorpusOfSeveralBatches(t *testing.T) {
	documents := slices.Repeat([]string{"filler"}, 8200)
	documents[4095], documents[4096], documents[8199] = "dam", "dam burst", "dam burst today"
	query := over("dam", documents...)
	query.Limit = 3
	newRig(t, nil).search(inline{"method": "dense", "model": "m"}, query).wantIDs(t, "d4095 d4096 d8199")
}

func TestDenseAsSecondStageEmbedsOnlyItsCandidates(t *testing.T) {
	r := newRig(t, nil)
	query := over("red", "red", "blue", "red wine", "green")
	query.Among = []string{"d1", "absent", "d2"}
	got := r.search(inline{"method": "dense", "model": "m"}, query)
	got.wantIDs(t, "d2 d1")
	got.wantWarning(t, "not in the corpus")
	if want := []string{"blue", "red", "red wine"}; !slices.Equal(r.embeddedTexts(), want) {
		t.Errorf("embedded %q, want %q", r.embeddedTexts(), want)
	}
	query.Among = []string{}
	r.search(inline{"method": "dense", "model": "m"}, query).wantIDs(t, "")
}

func TestDenseRefusesAQueryOfAnotherLength(t *testing.T) {
	r := newRig(t, nil)
	r.server.OnEmbed(func(request scripted.Request) scripted.Reply {
		return scripted.Reply{Vectors: [][]float32{slices.Repeat([]float32{1}, len(request.Texts[0]))}}
	})
	got := r.search(inline{"method": "dense", "model": "m"}, over("abc", "ab"))
	if models.StatusOf(got.err) != models.Errored || !strings.Contains(fmt.Sprint(got.err), "3 dimensions") {
		t.Errorf("got %v, want an error that gives the dimensions", got.err)
	}
}

func TestAnOfflineDenseSearchMeetsEveryDocumentAndTheQuery(t *testing.T) {
	documents := make([]string, 5000) // more than are embedded at once
	for i := range documents {
		documents[i] = fmt.Sprint("document ", i)
	}
	r := newRig(t, nil).restart(true)
	r.search(inline{"method": "dense", "model": "m"}, over("query", documents...)).wantMissing(t, 1, 1)
	if len(r.shared.Calls) != len(documents) {
		t.Errorf("%d calls for %d documents", len(r.shared.Calls), len(documents))
	}
}

func TestDenseKeepsModelsAtTwoAddressesApart(t *testing.T) {
	r, dense, query := newRig(t, nil), inline{"method": "dense", "model": "m"}, over("red", "red", "blue")
	r.search(dense, query).wantIDs(t, "d0 d1")
	r.server = scripted.New(t, nil)
	r.search(dense, query).wantIDs(t, "d0 d1")
	if want := []string{"blue", "red"}; !slices.Equal(r.embeddedTexts(), want) {
		t.Errorf("the second server embedded %q, want %q", r.embeddedTexts(), want)
	}
}
