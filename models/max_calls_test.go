package models_test

import (
	"maps"
	"testing"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

func TestMaxCallsAddUpByModelAndStayUnbounded(t *testing.T) {
	chat, embedder, tagger := &settings.Spec{Name: "chat"}, &settings.Spec{Name: "embedder"}, &settings.Spec{Name: "tagger"}
	got := models.MaxChats(1, chat, 400).
		Plus(models.MaxChats(1, chat, 100).Times(3), models.MaxTexts(models.Unbounded, embedder, 0).Times(2), models.MaxTexts(1, tagger, 5)).
		After([]trace.Call{{Model: "chat"}, {Model: "embedder"}, {Model: "tagger"}, {Model: "tagger"}, {Model: "other"}})
	want := models.MaxCalls{"chat": {Calls: 3, Tokens: 175, Chat: true}, "embedder": {Calls: models.Unbounded}}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
