package interpreter

// A relay has the caller's goroutine run the caller's code, for a turn that goes
// on elsewhere. Output arrives on several goroutines, but yield must be called on
// that one, and only there can a panic be recovered.
type relay struct {
	yield func(Event, error) bool
	// jobs is closed when the turn has ended. A job reports whether to go on.
	jobs chan func() bool
	done chan struct{}
}

// do waits until job has run, or has been dropped because the caller has left.
func (r *relay) do(job func() bool) {
	r.jobs <- job
	<-r.done
}

func (r *relay) send(e Event) { r.do(func() bool { return r.yield(e, nil) }) }

// serve runs jobs, and reports whether it did so until the turn ended.
func (r *relay) serve() bool {
	for job := range r.jobs {
		if !job() {
			return false
		}
		r.done <- struct{}{}
	}
	return true
}

// drain drops jobs until the turn has ended.
func (r *relay) drain() {
	close(r.done)
	for range r.jobs { // nobody is left to run them for
	}
}
