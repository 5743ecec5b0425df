package relay

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

// These tests run on synctest's clock, so their waits are exact and take no time.

func chatJob(tokens, maxOutput int) Job {
	return Job{Kind: endpoint.Chat, Inputs: []Input{{Tokens: tokens}}, MaxOutput: maxOutput}
}

func answer(context.Context, Job) ([]Result, error) { return make([]Result, 1), nil }

func many(t *testing.T, n int, send Sender, job Job) {
	var callers sync.WaitGroup
	for range n {
		callers.Go(func() {
			if _, err := send(t.Context(), job); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
}

func TestRetryWaitsAsAskedWithJitter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times []time.Time
		_, err := NewRetrier(7).Wrap(func(context.Context, Job) ([]Result, error) {
			times = append(times, time.Now())
			return nil, &endpoint.Error{Cause: endpoint.Throttled, RetryAfter: 20 * time.Second}
		})(t.Context(), chatJob(1, 1))
		if err == nil || len(times) != 8 {
			t.Fatalf("%d attempts, error %v", len(times), err)
		}
		for i, ms := range []time.Duration{100, 300, 900, 2700, 8100, 24_300, 30_000} {
			span := ms * time.Millisecond
			if extra := times[i+1].Sub(times[i]) - 20*time.Second; extra < span/2 || extra >= span {
				t.Errorf("wait %d is %v above Retry-After, want between half of %v and all of it", i, extra, span)
			}
		}
	})
}

func TestGateBacksOffAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var capacity, busy, peak, throttled atomic.Int64
		server := func(ctx context.Context, job Job) ([]Result, error) {
			defer busy.Add(-1)
			n := busy.Add(1)
			if n > capacity.Load() {
				throttled.Add(1)
				return nil, &endpoint.Error{Cause: endpoint.Throttled}
			}
			if n == 32 {
				peak.Store(n)
			}
			time.Sleep(time.Second)
			return answer(ctx, job)
		}
		send := Chain(server, NewRetrier(5).Wrap, NewGate(32).Wrap)

		capacity.Store(4)
		began := time.Now()
		many(t, 400, send, chatJob(1, 1))
		if took := time.Since(began); throttled.Load() > 160 || took > 130*time.Second {
			t.Errorf("400 calls, 4 at a time: %d were throttled, and they took %v", throttled.Load(), took)
		}
		capacity.Store(100)
		if many(t, 400, send, chatJob(1, 1)); peak.Load() != 32 {
			t.Error("the gate did not open fully again")
		}
	})
}

func TestPacer(t *testing.T) {
	for name, c := range map[string]struct {
		pacer *Pacer
		want  time.Duration
	}{
		"requests":                   {NewPacer(120, 0, 1), 4500 * time.Millisecond},
		"tokens, with the reply cap": {NewPacer(0, 6000, 1), 29 * time.Second},
		"no limit":                   {NewPacer(0, 0, 1), 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			many(t, 10, c.pacer.Wrap(answer), chatJob(200, 100))
			if took := time.Since(began).Round(time.Millisecond); took != c.want {
				t.Errorf("%s: took %v, want %v", name, took, c.want)
			}
		})
	}
}

func TestSharersThatStartTogetherSendNoBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const sharers, perMinute = 1000, 100
		var sent atomic.Int64
		var tasks sync.WaitGroup
		for range sharers {
			send := NewPacer(perMinute, 0, sharers).Wrap(func(ctx context.Context, job Job) ([]Result, error) {
				sent.Add(1)
				return answer(ctx, job)
			})
			tasks.Go(func() { many(t, 1, send, chatJob(1, 1)) })
		}
		// The count is binomial with a deviation of 9.5, so chance never takes it this far.
		if time.Sleep(time.Minute); sent.Load() < perMinute/4 || sent.Load() > 2*perMinute {
			t.Errorf("%d requests in the first minute, with a limit of %d", sent.Load(), perMinute)
		}
		tasks.Wait()
	})
}

func TestAWaitingCallerTakesOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := NewMerger(NewLifetime()).Wrap(func(ctx context.Context, job Job) ([]Result, error) {
			if err := sleep(ctx, time.Minute); err != nil {
				return nil, err
			}
			return answer(ctx, job)
		})
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go send.Each(impatient, chatJob(1, 1))
		synctest.Wait()
		if err := send.Each(t.Context(), chatJob(1, 1))[0].Err; err != nil {
			t.Errorf("the second caller got %v", err)
		}
	})
}
