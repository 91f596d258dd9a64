package plugin

import (
	"bufio"
	"io"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/cantrip/cantrip/internal/pluginrpc"
	"github.com/cantrip/cantrip/sdk/conversation"
)

type callStream = grpc.BidiStreamingServer[pluginrpc.HostMessage, pluginrpc.PluginMessage]

// A link is the plugin's end of one call. Its lock keeps each question with
// its answer, should the plugin use several goroutines.
type link struct {
	mu     sync.Mutex
	stream callStream
}

func (l *link) send(message *pluginrpc.PluginMessage) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stream.Send(message)
}

func (l *link) writer() io.Writer {
	return pluginrpc.NewWriter(func(data []byte) error {
		return l.send(&pluginrpc.PluginMessage{Kind: &pluginrpc.PluginMessage_Output{Output: data}})
	})
}

func (l *link) offer(candidates []Candidate) error {
	for _, c := range candidates {
		candidate := &pluginrpc.Candidate{Text: valid(c.Text), Description: valid(c.Description)}
		if err := l.send(&pluginrpc.PluginMessage{Kind: &pluginrpc.PluginMessage_Candidate{Candidate: candidate}}); err != nil {
			return err
		}
	}
	return nil
}

func (l *link) conversation() (*conversation.Conversation, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ask := &pluginrpc.PluginMessage_ReadConversation{ReadConversation: &pluginrpc.ReadConversation{}}
	if err := l.stream.Send(&pluginrpc.PluginMessage{Kind: ask}); err != nil {
		return nil, err
	}
	return pluginrpc.ReceiveConversation(l.stream.Recv)
}

func (l *link) Attach(name string, data []byte) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	send := func(piece []byte, last bool) error {
		attachment := &pluginrpc.Attachment{Name: name, Data: piece, Last: last}
		return l.stream.Send(&pluginrpc.PluginMessage{Kind: &pluginrpc.PluginMessage_Attachment{Attachment: attachment}})
	}
	if _, err := pluginrpc.NewWriter(func(piece []byte) error { return send(piece, false) }).Write(data); err != nil {
		return "", err
	}
	if err := send(nil, true); err != nil {
		return "", err
	}
	for {
		answer, err := l.stream.Recv()
		if err != nil {
			return "", err
		}
		// A later host may send kinds of message that this copy of the SDK does not know.
		if attached, ok := answer.GetKind().(*pluginrpc.HostMessage_Attached); ok {
			return attached.Attached, nil
		}
	}
}

func (l *link) Notice(text string) {
	notice := &pluginrpc.PluginMessage_Notice{Notice: valid(text)}
	_ = l.send(&pluginrpc.PluginMessage{Kind: notice}) // it fails only if the call has
}

// valid mends text for the protocol, which cannot carry a string that is not UTF-8.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// An output is an Output that gathers small writes into few messages.
type output struct {
	*link

	writing sync.Mutex
	buffer  *bufio.Writer
	flushed time.Time
}

func newOutput(l *link) *output {
	return &output{link: l, buffer: bufio.NewWriterSize(l.writer(), 64<<10), flushed: time.Now()}
}

func (o *output) Write(p []byte) (int, error) {
	o.writing.Lock()
	defer o.writing.Unlock()
	n, err := o.buffer.Write(p)
	// An exporter that writes slowly must not look like one that has hung.
	if err == nil && time.Since(o.flushed) > time.Second {
		o.flushed, err = time.Now(), o.buffer.Flush()
	}
	return n, err
}

func (o *output) flush() error {
	o.writing.Lock()
	defer o.writing.Unlock()
	return o.buffer.Flush()
}
