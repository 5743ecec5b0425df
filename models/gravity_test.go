package models_test

import (
	"errors"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models"
)

func TestGravestPrefersWhatEndsARunAndThenWhatARerunMayMend(t *testing.T) {
	rising := []error{
		nil, models.Failf(models.Refused, "final"), models.Failf(models.NotCached, "missing"), errors.New("failed"), fault.Inputf("bad input"),
	}
	for i := 1; i < len(rising); i++ {
		lesser, graver := rising[i-1], rising[i]
		if !errors.Is(models.Gravest(lesser, graver), graver) || !errors.Is(models.Gravest(graver, lesser), graver) {
			t.Errorf("%v does not outweigh %v", graver, lesser)
		}
	}
	first := models.Failf(models.Unreadable, "first")
	if got := models.Gravest(nil, first, rising[1]); !errors.Is(got, first) {
		t.Errorf("of two final failures, got %v", got)
	}
}
