package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/cantrip/cantrip/shell"
)

// A signalError is the reason to stop that a signal gave.
type signalError syscall.Signal

func (e signalError) Error() string { return syscall.Signal(e).String() }

// watchSignals returns Ctrl-C's signals, and calls stop when the process is told
// to end. If something is blocked past a grace time, it calls restore and exits.
func watchSignals(ctx context.Context, stop context.CancelCauseFunc, restore func()) <-chan os.Signal {
	interrupts, endings := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	signal.Notify(endings, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(endings, syscall.SIGHUP)
	}
	// A closed stdout then fails a write, rather than killing us before we clean up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		select {
		case s := <-endings:
			stop(signalError(s.(syscall.Signal)))
			time.Sleep(5 * time.Second) // longer than runtimes are given to stop
			time.AfterFunc(time.Second, func() { os.Exit(128 + int(s.(syscall.Signal))) })
			restore() // which may block too
		case <-ctx.Done():
		}
	}()
	return interrupts
}

// exitStatus also says whether the error goes without saying.
func exitStatus(err error) (status int, quiet bool) {
	if sig, ok := errors.AsType[signalError](err); ok {
		return 128 + int(sig), true
	}
	return shell.Status(err), err == nil || errors.Is(err, context.Canceled)
}
