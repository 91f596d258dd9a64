package render

import (
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/cantrip/cantrip/internal/markdown"
	"github.com/cantrip/cantrip/internal/text"
	"github.com/cantrip/cantrip/sdk/conversation"
)

// A Printer puts the conversation and commands' results on one stream, and
// notices and errors on another. It is not safe for concurrent use.
type Printer struct {
	// Verbose shows details.
	Verbose bool

	out, err Stream
	filter   text.Filter
	// midLine says that out's last line is unfinished.
	midLine bool
	// section is what was last printed, so that a change of subject gets a blank line.
	section section
	// lastAside is the latest notice, so that it is not said twice.
	lastAside string
	status    status
	// waiting says that the status is the spinner, which anything printed ends.
	waiting bool
	// reply renders the reply in progress, in a terminal that takes escape codes.
	reply *markdown.Renderer
}

type section int

const (
	none section = iota
	inPrompt
	inReasoning
	inReply
	inRun
)

// NewPrinter returns a Printer on a program's standard output and error.
func NewPrinter(out, err Stream) *Printer {
	return &Printer{out: out, err: err, status: status{to: err}}
}

// Terminal reports whether a person is watching the results.
func (p *Printer) Terminal() bool { return p.out.Terminal }

func (p *Printer) write(s string) {
	if s != "" {
		p.status.write(p.out, p.out.Terminal, s)
		p.midLine = s[len(s)-1] != '\n'
	}
}

func (p *Printer) endLine() {
	if p.reply != nil {
		p.write(p.reply.End())
		p.reply = nil
	}
	if p.midLine {
		p.write("\n")
	}
}

func (p *Printer) enter(s section) {
	if p.waiting {
		p.waiting = false
		p.status.stop()
	}
	if s == p.section {
		return
	}
	if p.endLine(); p.section != none {
		p.write("\n")
	}
	p.section, p.filter = s, text.Filter{}
}

// Done ends what was being printed, before a prompt or an exit.
func (p *Printer) Done() {
	p.status.stop()
	p.endLine()
	p.section, p.waiting = none, false
}

// Write prints a command's result.
func (p *Printer) Write(data []byte) (int, error) {
	p.write(text.Strip(string(data)))
	return len(data), nil
}

// Verbatim prints a file as a command's result. A pipe or a file gets exactly
// its bytes, and a terminal gets no escape sequence.
func (p *Printer) Verbatim(data []byte) error {
	if p.endLine(); !p.out.Terminal {
		_, err := p.out.Write(data)
		return err
	}
	p.write(text.Strip(string(data)))
	p.endLine()
	return nil
}

// Heading prints a line of a command's result that stands out.
func (p *Printer) Heading(s string) {
	p.endLine()
	p.write(p.out.paint(bold, text.Line(s)) + "\n")
}

// Text prints the next piece of a reply.
func (p *Printer) Text(piece string) {
	if p.section != inReply {
		if piece = strings.TrimLeft(piece, "\r\n"); piece == "" {
			return
		}
	}
	p.enter(inReply)
	if piece = p.filter.Next(piece); p.out.Color {
		if p.reply == nil {
			p.reply = markdown.New(p.out.Columns, p.out.Unicode)
		}
		piece = p.reply.Next(piece)
	}
	p.write(piece)
}

// Reasoning prints the next piece of the model's thinking. A pipe gets the answer alone.
func (p *Printer) Reasoning(piece string) {
	if p.out.Terminal {
		p.enter(inReasoning)
		p.write(p.out.paint(dim, p.filter.Next(piece)))
	}
}

// Code prints code with nothing in it hidden.
func (p *Printer) Code(run *conversation.Run) {
	p.enter(inRun)
	p.endLine()
	p.write(Code(p.out, run))
}

// Code returns code as it is shown for approval. Every line has a margin, so
// that no code can pass for the end of itself or for a question.
func Code(to Stream, run *conversation.Run) string {
	var b strings.Builder
	b.WriteString(to.paint(cyan, text.Line(run.Language)+":") + "\n")
	lines := strings.Split(text.Visible(strings.Trim(run.Code, "\n")), "\n")
	for i, line := range lines {
		// A backslash continues a line only if nothing follows it, so what does must show.
		if code := strings.TrimRight(line, " \t"); len(code) < len(line) && strings.HasSuffix(code, `\`) {
			lines[i] = code + fmt.Sprintf("‹U+%04X›", line[len(code)])
		}
	}
	if to.Color {
		lines = markdown.Code(run.Language, lines)
	}
	for _, line := range lines {
		b.WriteString(to.paint(cyan, "  | ") + line + "\n")
	}
	return b.String()
}

// Output prints what code produced. Path finds the files that it names.
func (p *Printer) Output(o *conversation.Output, path func(name string) string) {
	p.enter(inRun)
	p.filter.KeepReturns = p.out.Terminal
	if o.Kind == conversation.OutputStream {
		p.write(p.filter.Next(o.Text))
		return
	}
	p.endLine()
	if image, ok := o.Image(); ok {
		p.figure(image, path(image.File))
	} else if o.Kind == conversation.OutputError {
		p.write(p.out.paint(red, text.Strip(o.Plain())))
	} else {
		p.write(text.Strip(o.Plain()))
	}
}

// Finished ends a reply or a run that was printed as it happened.
func (p *Printer) Finished(e *conversation.Entry) {
	p.status.stop()
	p.endLine()
	p.filter = text.Filter{}
	if e.Run == nil {
		return
	}
	// Whoever asked for their own code to run hears why it could not as an error.
	if own := e.Run.Author == conversation.AuthorUser; !own || e.Run.Status != conversation.StatusNotRun {
		p.Notice(outcome(e.Run))
	}
	if took := e.Run.Duration; took >= 3*time.Second && e.Run.Status != conversation.StatusInterrupted && p.watched() && !p.Verbose {
		p.Hint(fmt.Sprintf("Ran for %s.", took.Round(time.Second)))
	} else if e.Run.Status.Started() {
		p.Detail(fmt.Sprintf("Ran for %s in %s.", e.Run.Duration.Round(time.Millisecond), e.Run.Directory))
	}
}

// outcome says how a run ended, unless its output has.
func outcome(run *conversation.Run) string {
	var s string
	switch run.Status {
	case conversation.StatusDeclined:
		s = "Declined."
	case conversation.StatusNotRun:
		s = "Not run."
	case conversation.StatusInterrupted:
		s = interrupted
	case conversation.StatusTimedOut:
		s = "Timed out."
	case conversation.StatusError:
		if run.ExitCode != 0 && (run.Language == conversation.Shell || run.ExitCode != 1) {
			s = fmt.Sprintf("Exit code %d.", run.ExitCode)
		}
	}
	return strings.TrimSpace(s + " " + run.Reason)
}

// Notice prints something that the user should know.
func (p *Printer) Notice(s string) { p.aside(yellow, s) }

// Interrupted acknowledges Ctrl-C, unless the end of a run just has.
func (p *Printer) Interrupted() {
	if !strings.HasPrefix(p.lastAside, interrupted) {
		p.Notice(interrupted)
	}
	p.lastAside = ""
}

const interrupted = "Interrupted."

// Hint prints something that the user can overlook.
func (p *Printer) Hint(s string) { p.aside(dim, s) }

// Detail is Hint when Verbose is on.
func (p *Printer) Detail(s string) {
	if p.Verbose {
		p.Hint(s)
	}
}

// Error prints why something failed.
func (p *Printer) Error(err error) { p.aside(red, "Error: "+err.Error()) }

func (p *Printer) aside(st style, s string) {
	if s == "" {
		return
	}
	if p.watched() {
		p.endLine()
	}
	p.lastAside, s = s, text.Strip(s)
	if p.err.Columns != nil {
		s = text.Wrap(s, p.err.Columns()-1)
	}
	p.status.write(p.err, p.err.Terminal, p.err.paint(st, s)+"\n")
}

// Echo passes on what appeared on the running code's own terminal, such as a
// password prompt and the echo of typing.
func (p *Printer) Echo(terminal io.Writer, data []byte) {
	if len(data) == 0 {
		return
	}
	if p.status.write(terminal, true, string(data)); p.out.Terminal {
		p.midLine = data[len(data)-1] != '\n'
	}
}

// Copy asks the terminal to put text on the clipboard, and reports whether it could ask.
func (p *Printer) Copy(s string) bool {
	if p.out.Color {
		_, _ = io.WriteString(p.out, "\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte(s))+"\a")
	}
	return p.out.Color
}
