// Package local runs llama.cpp's server for the length of a session.
package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/cantrip/cantrip/internal/text"
)

// defaultWindow is used in place of the model's own, which can need more memory than the machine has.
const defaultWindow = 16384

// guard ends the server when descriptor 3 does, which is when we end, however that happens.
const guard = `{ trap '' TERM; read -r _ <&3; kill 0; sleep 5; kill -9 0; } >/dev/null 2>&1 &
exec "$@" 3<&-`

// Options say what to serve.
type Options struct {
	// Model is a GGUF file's absolute path, or a name on Hugging Face such as "user/repo:Q4_K_M".
	Model string
	// Window is the context in tokens, or 0 for a default.
	Window int
	// Env is the server's whole environment.
	Env []string
}

// A Server is a llama-server on loopback.
type Server struct {
	// URL is its base URL. It answers only to Key, since any web page can reach a loopback port.
	URL, Key string

	cmd      *exec.Cmd
	lifeline *os.File
	log      tail
	exited   chan struct{}
}

// Name returns what to call a model.
func Name(model string) string { return strings.TrimSuffix(filepath.Base(model), ".gguf") }

// Start starts a server, and waits until it has loaded the model or ctx ends.
func Start(ctx context.Context, o Options) (*Server, error) {
	source, err := sourceFlag(o.Model)
	if err != nil {
		return nil, err
	}
	program, err := exec.LookPath("llama-server")
	if err != nil {
		return nil, errors.New("--local needs llama-server on your PATH; install llama.cpp, as with `brew install llama.cpp` or `conda install -c conda-forge llama.cpp`")
	}
	port, err := freePort()
	if err != nil {
		return nil, fmt.Errorf("cannot find a port for llama-server: %w", err)
	}
	s := &Server{URL: "http://127.0.0.1:" + port + "/v1", Key: rand.Text(), exited: make(chan struct{})}
	s.cmd = exec.Command("/bin/sh", "-c", guard, "sh", program, source, o.Model, "--alias", Name(o.Model),
		"--host", "127.0.0.1", "--port", port, "-c", strconv.Itoa(cmp.Or(o.Window, defaultWindow)), "--jinja", "--no-webui")
	s.cmd.Env = append(slices.Clip(o.Env), "LLAMA_API_KEY="+s.Key)
	s.cmd.Stdout, s.cmd.Stderr, s.cmd.WaitDelay = &s.log, &s.log, time.Second
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of Ctrl-C's reach
	if err := s.launch(); err != nil {
		return nil, fmt.Errorf("cannot start llama-server: %w", err)
	}
	if err := s.await(ctx, o.Model); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// sourceFlag never takes a file from the working directory, which could pass for a name in the config file.
func sourceFlag(model string) (string, error) {
	if info, err := os.Stat(model); err == nil && !info.IsDir() && filepath.IsAbs(model) {
		return "-m", nil
	}
	if strings.Count(model, "/") == 1 && !strings.HasSuffix(model, ".gguf") && strings.IndexByte("/.~-", model[0]) < 0 {
		return "-hf", nil
	}
	return "", fmt.Errorf("there is no file %s; give --local a GGUF file, or a Hugging Face name such as ggml-org/Qwen3-4B-GGUF", model)
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

func (s *Server) launch() error {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirs.Close()
	s.cmd.ExtraFiles, s.lifeline = []*os.File{theirs}, ours
	if err := s.cmd.Start(); err != nil {
		_ = ours.Close()
		return err
	}
	go func() {
		_ = s.cmd.Wait() // its log says more than its status
		close(s.exited)
	}()
	return nil
}

// await has no time limit, because the server may be downloading gigabytes.
func (s *Server) await(ctx context.Context, model string) error {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 2 * time.Second}
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.exited:
			return fmt.Errorf("llama-server could not serve %s (%s); check the model, and that it fits in memory", model, s.log.complaint())
		case <-tick.C:
		}
		if resp, err := client.Get(strings.TrimSuffix(s.URL, "/v1") + "/health"); err == nil {
			_ = resp.Body.Close()
			if resp.StatusCode == http.StatusOK {
				return nil
			}
		}
	}
}

// Alive reports whether the server is still running.
func (s *Server) Alive() bool {
	select {
	case <-s.exited:
		return false
	default:
		return true
	}
}

// Close stops the server, and waits for it.
func (s *Server) Close() {
	_ = s.lifeline.Close()
	<-s.exited
	_ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL) // the guard, which keeps the group's ID from being reused
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text string
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = text.Tail(t.text+string(p), 8<<10)
	return len(p), nil
}

// complaint returns the first line about an error, which names its cause, or else the last line.
func (t *tail) complaint() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	line := "it said nothing"
	for next := range strings.Lines(strings.TrimSpace(t.text)) {
		line = next
		if lower := strings.ToLower(line); strings.Contains(lower, "error") || strings.Contains(lower, "failed") || strings.Contains(lower, "invalid") {
			break
		}
	}
	return text.Head(text.Line(line), 200)
}
