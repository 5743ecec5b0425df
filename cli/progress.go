package cli

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/claimgrid/claimgrid/internal/printable"
)

// quietInterval is the time between lines of progress in a log.
const quietInterval = 30 * time.Second

// A progress shows how far a run is: as a bar on a terminal, and elsewhere as
// a line now and then.
type progress struct {
	app      *app
	name     string
	terminal bool

	mu       sync.Mutex
	bar      *progressbar.ProgressBar
	told     time.Time // when the last line was written
	toldDone int
}

func (a *app) newProgress(name string) *progress {
	file, ok := a.stderr.(*os.File)
	return &progress{app: a, name: printable.Line(name), terminal: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

func (p *progress) update(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case done == 0 && p.terminal:
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(p.app.stderr),
			progressbar.OptionSetDescription(p.name),
			progressbar.OptionSetWidth(20),
			progressbar.OptionShowCount(),
			progressbar.OptionShowIts(),
			progressbar.OptionSetItsString("items"),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish(),
		)
	case done == 0:
		p.told = time.Now()
	case p.terminal:
		_ = p.bar.Set(done) // a display that fails must not stop the run
	case time.Since(p.told) >= quietInterval:
		// The rate is the recent one, since cached items pass at once.
		rate := float64(done-p.toldDone) / time.Since(p.told).Seconds()
		p.told, p.toldDone = time.Now(), done
		left := time.Duration(float64(total-done) / rate * float64(time.Second))
		p.app.say("%s: %d of %d items, %.3g a second, about %s left", p.name, done, total, rate, left.Round(time.Second))
	}
}

// note shows a message without tearing the bar.
func (p *progress) note(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	p.app.say("%s", message)
}

func (p *progress) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
