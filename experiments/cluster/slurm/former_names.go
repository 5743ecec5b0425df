package slurm

import (
	"github.com/claimgrid/claimgrid/configs/grid"
	"github.com/claimgrid/claimgrid/settings"
)

func Keys() []settings.Key { return grid.SlurmKeys() }
