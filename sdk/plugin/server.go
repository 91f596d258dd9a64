package plugin

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/cantrip/cantrip/internal/pluginrpc"
)

// A server answers the protocol's calls for a Plugin.
type server struct {
	pluginrpc.UnimplementedPluginServer
	plugin Plugin

	stopping context.Context
	cancel   context.CancelFunc
	busy     sync.RWMutex // each call holds it for reading
}

func newServer(p Plugin) *server {
	s := &server{plugin: p}
	s.stopping, s.cancel = context.WithCancel(context.Background())
	return s
}

// stop cancels the calls in progress, and waits for them up to a limit.
func (s *server) stop(limit time.Duration) {
	s.cancel()
	idle := make(chan struct{})
	go func() {
		s.busy.Lock()
		defer s.busy.Unlock()
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(limit):
	}
}

func (s *server) Describe(context.Context, *pluginrpc.DescribeRequest) (*pluginrpc.Description, error) {
	d := &pluginrpc.Description{Version: s.plugin.Version}
	for _, e := range s.plugin.Exporters {
		d.Exporters = append(d.Exporters, encodeInfo(e.Info()))
	}
	for _, c := range s.plugin.Commands {
		if c.Run == nil {
			return nil, fmt.Errorf("the command %q has no Run function", c.Info.Name)
		}
		info := encodeInfo(c.Info)
		info.Argument, info.Completes = c.Argument, c.Complete != nil
		d.Commands = append(d.Commands, info)
	}
	return d, nil
}

func encodeInfo(info Info) *pluginrpc.Info {
	encoded := &pluginrpc.Info{Name: info.Name, Summary: info.Summary, Extension: info.Extension}
	for _, f := range info.Flags {
		encoded.Flags = append(encoded.Flags, &pluginrpc.Flag{
			Name: f.Name, Summary: f.Summary, Placeholder: f.Placeholder, DefaultValue: f.Default, Choices: f.Choices,
		})
	}
	return encoded
}

func (s *server) Export(stream pluginrpc.Plugin_ExportServer) error {
	return s.answer(stream, func(ctx context.Context, start *pluginrpc.Start, l *link) error {
		for _, e := range s.plugin.Exporters {
			if e.Info().Name != start.GetName() {
				continue
			}
			c, err := l.conversation()
			if err != nil {
				return err
			}
			out := newOutput(l)
			if err := e.Export(ctx, c, start.GetOptions(), out); err != nil {
				return err
			}
			return out.flush()
		}
		return fmt.Errorf("there is no exporter %q", start.GetName())
	})
}

func (s *server) Run(stream pluginrpc.Plugin_RunServer) error {
	return s.answer(stream, func(ctx context.Context, start *pluginrpc.Start, l *link) error {
		for _, c := range s.plugin.Commands {
			if c.Info.Name == start.GetName() {
				return c.Run(ctx, newCall(start, l, l.writer()))
			}
		}
		return fmt.Errorf("there is no command %q", start.GetName())
	})
}

func (s *server) Complete(stream pluginrpc.Plugin_CompleteServer) error {
	return s.answer(stream, func(ctx context.Context, start *pluginrpc.Start, l *link) error {
		for _, c := range s.plugin.Commands {
			if c.Info.Name != start.GetName() || c.Complete == nil {
				continue
			}
			candidates, err := c.Complete(ctx, newCall(start, l, io.Discard), start.GetWord())
			if err != nil {
				return err
			}
			return l.offer(candidates)
		}
		return nil
	})
}

func newCall(start *pluginrpc.Start, l *link, out io.Writer) *Call {
	return &Call{Args: start.GetArgs(), Options: start.GetOptions(), Out: out, Conversation: sync.OnceValues(l.conversation)}
}

// answer does what is common to the streaming calls.
func (s *server) answer(stream callStream, handle func(context.Context, *pluginrpc.Start, *link) error) error {
	s.busy.RLock()
	defer s.busy.RUnlock()
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	defer context.AfterFunc(s.stopping, cancel)()

	first, err := stream.Recv()
	if err != nil {
		return err
	}
	if err := handle(ctx, first.GetStart(), &link{stream: stream}); err != nil {
		// Always Unknown: a status from the plugin's own use of gRPC would read as a crash.
		return status.Error(codes.Unknown, valid(err.Error()))
	}
	return nil
}
