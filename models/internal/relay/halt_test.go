package relay

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/claimgrid/claimgrid/models/endpoint"
)

func TestStopsLapseOnlyIfAsked(t *testing.T) {
	for _, lapse := range []time.Duration{0, time.Minute} {
		for _, cause := range []endpoint.Cause{endpoint.Unusable, endpoint.Rejected} {
			synctest.Test(t, func(t *testing.T) {
				stopping, down := Stopping{Notify: func(string) {}, Lapse: lapse}, true
				halt := NewHalt(1, 0, stopping)
				send := Chain(func(ctx context.Context, job Job) ([]Result, error) {
					if down {
						return nil, &endpoint.Error{Cause: cause, Message: "no"}
					}
					return answer(ctx, job)
				}, halt.Wrap, halt.Admit(NewGate(1)), NewVeto(1, stopping, func(endpoint.Answer) bool { return false }).Wrap, halt.Guard)
				for range 1 + spareStrikes {
					_, _ = send(t.Context(), chatJob(1, 1))
				}
				down = false
				if _, err := send(t.Context(), chatJob(1, 1)); err == nil {
					t.Fatalf("cause %v stopped nothing", cause)
				}
				time.Sleep(time.Hour)
				if _, err := send(t.Context(), chatJob(1, 1)); (err == nil) != (lapse > 0) {
					t.Errorf("cause %v, lapse %v: an hour later, %v", cause, lapse, err)
				}
			})
		}
	}
}
