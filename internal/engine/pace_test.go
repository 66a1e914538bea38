package engine

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func slowestPause(p *pace, requests int) (pause time.Duration) {
	for range 50 {
		pause = p.next(requests)
	}
	return pause
}

func TestLooksStartCloseTogetherAndSlowToAFewRequestsASecond(t *testing.T) {
	assert.Equal(t, 5*time.Millisecond, newPace().next(1))
	assert.Equal(t, 500*time.Millisecond, slowestPause(newPace(), 1))
	assert.Equal(t, 2*time.Second, slowestPause(newPace(), 7))
	assert.Equal(t, 5*time.Second, slowestPause(newPace(), 1000))
}

func TestProgressQuickensThePaceButNotForEver(t *testing.T) {
	p := newPace()
	slowest := slowestPause(p, 1)
	p.progress()
	assert.Equal(t, firstPause, p.next(1))

	for range 100 {
		p.progress()
		p.next(1)
	}
	assert.Equal(t, slowest, p.next(1), "something is creating again what was deleted")
}

func TestTheCollectorsTimeRunsDownOnlyWhileItHasWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := patience{budget: 10 * time.Second}
		time.Sleep(time.Hour)
		assert.Equal(t, 10*time.Second, p.left())

		for range 2 {
			p.run(true)
			time.Sleep(3 * time.Second)
		}
		assert.Equal(t, 4*time.Second, p.left())

		p.run(false)
		time.Sleep(time.Hour)
		assert.Equal(t, 4*time.Second, p.left())
	})
}
