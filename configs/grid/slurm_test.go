package grid

import (
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/settings"
)

func TestNoSlurmTextBecomesSyntax(t *testing.T) {
	for _, key := range SlurmKeys() {
		if key.Kind != settings.Text {
			continue
		}
		for _, text := range []string{"", "1\n#SBATCH --uid=0", "1 --wrap=x", "--wrap=x", "$(x)", "1;x", "1\n"} {
			if _, err := readSlurm(Table{key.Name: text, "gpus": 1}); err == nil || !strings.Contains(err.Error(), key.Name) {
				t.Errorf("%s = %q gave %v", key.Name, text, err)
			}
		}
	}
}

func TestSlurmTakesItsUsualForms(t *testing.T) {
	_, err := readSlurm(Table{
		"partition": "gpu,long", "merge_partition": "short", "time": "1-12", "prepare_time": "30", "memory": "16G",
		"gpus": 2, "gpu_type": "a100", "constraint": "a|b",
	})
	if err != nil {
		t.Error(err)
	}
}
