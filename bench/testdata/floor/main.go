// Floor prints a prompt and leaves. It links the libraries that cantrip is built
// on, and so shows what loading and initialising them costs.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/adrg/xdg"
	prompt "github.com/c-bata/go-prompt"
	"github.com/hashicorp/go-plugin"
	"github.com/sashabaranov/go-openai"
	_ "modernc.org/sqlite"
)

func main() {
	fmt.Print("> ")
	if len(os.Args) > 1 { // never, but the linker cannot know
		prompt.New(nil, nil).Input()
		_, _ = plugin.NewClient(nil).Client()
		plugin.Serve(nil)
		_, _ = openai.NewClient(xdg.Home).CreateChatCompletionStream(context.Background(), openai.ChatCompletionRequest{})
	}
}
