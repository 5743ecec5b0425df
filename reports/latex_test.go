//go:build python

package reports

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/reports/internal/invented"
	"github.com/claimgrid/claimgrid/results"
)

func TestLaTeXCompilesAndFitsThePage(t *testing.T) {
	_, long := invented.Run{Datasets: 13, Items: 2, Metrics: []string{"R@5", "MAP", "MRR", "nDCG@10"}, Systems: invented.Lexical()}.Store(t)
	alphabets := &results.Summary{Metrics: []string{"MAP"}}
	for first := rune(0); first < 0x420; first += 4 {
		alphabets.Cells = append(alphabets.Cells, invented.Scored("d", string([]rune{first, first + 1, first + 2, first + 3}), 0.5))
	}
	alphabets.Cells = append(alphabets.Cells, invented.Scored("d", "€‘’“”„…–—≥≤→ "+strings.Repeat("many words ", 20), 0.5))
	across := hostile()
	across.Report = map[string]any{"columns": "system"}
	_, paper := invented.Run{Datasets: 13, Items: 2, Family: "claims", Metrics: []string{"METEOR"}, Systems: invented.Reflecting()}.Store(t)
	_, wide := invented.Run{Datasets: 13, Items: 2, Family: "claims", Metrics: []string{"METEOR"}, Systems: invented.Lexical()}.Store(t)
	if floats := strings.Count(markdown(t, paper, nil)["scores.tex"], `\begin{table}`); floats != 1 {
		t.Errorf("13 languages by 11 systems take %d floats", floats)
	}

	dir := t.TempDir()
	var document strings.Builder
	document.WriteString(`\documentclass[11pt]{article}\usepackage{booktabs}\setlength{\textwidth}{16cm}\setlength{\textheight}{23cm}\begin{document}` + "\n")
	for _, summary := range []*results.Summary{eventful(), hostile(), across, everywhereHostile(), long, alphabets, paper, wide, withFigures(), seeded(), {}} {
		for name, text := range markdown(t, summary, nil) {
			if strings.HasSuffix(name, ".tex") {
				fmt.Fprintln(&document, text+`\clearpage`)
			}
		}
	}
	invented.WriteFile(t, filepath.Join(dir, "paper.tex"), document.String()+`\end{document}`)
	latex := exec.CommandContext(t.Context(), "pdflatex", "-draftmode", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex")
	latex.Dir = dir
	log, err := latex.CombinedOutput()
	for line := range strings.Lines(string(log)) {
		if strings.HasPrefix(line, "!") || strings.Contains(line, "Overfull") || strings.Contains(line, "too large") {
			t.Error(strings.TrimSpace(line))
		}
	}
	if err != nil {
		t.Error(err)
	}
}
