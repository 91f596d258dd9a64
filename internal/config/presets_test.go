package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// everyKeySet gives each key variable its own name as its value.
func everyKeySet(more values) func(string) string {
	return func(name string) string {
		if value, ok := more[name]; ok || !strings.Contains(name, "KEY") && !strings.Contains(name, "TOKEN") {
			return value
		}
		return name
	}
}

// resolve returns the server, the key and the model, or else the error.
func resolve(s Settings, getenv func(string) string) string {
	e, err := s.Endpoint(getenv)
	if err != nil {
		return err.Error()
	}
	return e.BaseURL + " " + e.Key + " " + e.Model
}

func TestPresets(t *testing.T) {
	for name, want := range map[string]string{
		"openai/m":            "https://api.openai.com/v1 OPENAI_API_KEY m",
		"azure/my-team/m":     "https://my-team.openai.azure.com/openai/v1 AZURE_OPENAI_API_KEY m",
		"anthropic/m":         "https://api.anthropic.com/v1 ANTHROPIC_API_KEY m",
		"gemini/m":            "https://generativelanguage.googleapis.com/v1beta/openai GEMINI_API_KEY m",
		"openrouter/openai/m": "https://openrouter.ai/api/v1 OPENROUTER_API_KEY openai/m",
		"groq":                "https://api.groq.com/openai/v1 GROQ_API_KEY openai/gpt-oss-120b",
		"DeepSeek/M":          "https://api.deepseek.com DEEPSEEK_API_KEY M",
		"mistral/m":           "https://api.mistral.ai/v1 MISTRAL_API_KEY m",
		"ollama/qwen3:8b":     "http://localhost:11434/v1  qwen3:8b",
		"lm_studio/m":         "http://localhost:1234/v1 LM_API_TOKEN m",
		"llama.cpp/":          "http://127.0.0.1:8080/v1 LLAMA_API_KEY ",
		"vllm/Qwen/m":         "http://localhost:8000/v1 VLLM_API_KEY Qwen/m",
	} {
		if got := resolve(Settings{Model: name}, everyKeySet(nil)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	for _, name := range []string{"azure", "azure/m", "azure//m", "azure/other.test#/m"} {
		if got := resolve(Settings{Model: name}, everyKeySet(nil)); !strings.Contains(got, "azure/RESOURCE/DEPLOYMENT") {
			t.Errorf("%s: got %q", name, got)
		}
	}
	_, err := Settings{Model: "groq/m"}.Endpoint(everyKeySet(values{"GROQ_API_KEY": ""}))
	if err == nil || !strings.HasPrefix(err.Error(), "Groq needs a key, and GROQ_API_KEY is not set") {
		t.Errorf("got %v", err)
	}
}

func TestPresetOrBaseURL(t *testing.T) {
	const a, groq = "http://a.test/v1", "https://api.groq.com/openai/v1"
	const inFile = "base_url = '" + a + "'\n"
	for _, tt := range []struct {
		file       string
		env, flags values
		want       string
	}{
		{"", nil, values{"model": "groq/m", "base_url": a}, a + " CANTRIP_API_KEY groq/m"},
		{"model = 'groq/m'", nil, values{"base_url": a}, a + " CANTRIP_API_KEY groq/m"},
		{inFile + "api_key_env = 'MY_KEY'", nil, values{"model": "groq/m"}, groq + " GROQ_API_KEY m"},
		{"", values{"OPENAI_BASE_URL": "nonsense"}, values{"model": "groq/m"}, groq + " GROQ_API_KEY m"},
		{inFile, nil, values{"model": "openai/m"}, a + " CANTRIP_API_KEY openai/m"},
		{inFile, nil, values{"model": "openai/m", "base_url": ""}, openAIURL + " OPENAI_API_KEY m"},
		{"", nil, values{"model": "m", "base_url": groq}, groq + " GROQ_API_KEY m"},
		{"", values{"GROQ_API_KEY": ""}, values{"model": "m", "base_url": groq}, groq + " CANTRIP_API_KEY m"},
		{"", nil, values{"base_url": "https://api.groq.com.test"}, "https://api.groq.com.test CANTRIP_API_KEY "},
		{"", nil, values{"base_url": "http://api.groq.com"}, "http://api.groq.com CANTRIP_API_KEY "},
		{"model = 'groq/m'\napi_key_env = 'MY_KEY'", nil, nil, groq + " MY_KEY m"},
		{"model = 'groq/m'\napi_key_env = 'MY_KEY'", nil, values{"model": "openai/m"}, openAIURL + " OPENAI_API_KEY m"},
		{"model = 'groq/m'\napi_key_env = 'MY_KEY'", nil, values{"base_url": a}, a + " CANTRIP_API_KEY groq/m"},
		{"api_key_env = 'MY_KEY'", nil, values{"model": "groq/m"}, groq + " GROQ_API_KEY m"},
	} {
		getenv := everyKeySet(tt.env)
		if got := resolve(load(t, LoadOptions{File: write(t, tt.file), Getenv: getenv, Flags: tt.flags}), getenv); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}

func TestFirstRun(t *testing.T) {
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "ollama"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	for want, env := range map[string]values{
		"openai/ OPENAI_API_KEY is set": {"OPENAI_API_KEY": "k", "GROQ_API_KEY": "k"},
		"groq/ GROQ_API_KEY is set":     {"OPENAI_API_KEY": " ", "GROQ_API_KEY": "k", "PATH": bin},
		"ollama/ Ollama is installed":   {"PATH": "/nowhere:" + bin},
		" ":                             {"AZURE_OPENAI_API_KEY": "k", "VLLM_API_KEY": "k"},
	} {
		if c, _ := (Settings{}).Choice(env.get); c.Prefix+" "+c.Because != want {
			t.Errorf("%v: got %+v", env, c)
		}
	}
}

func TestOllamaHost(t *testing.T) {
	for host, want := range map[string]string{
		"0.0.0.0": "http://localhost:11434/v1", ":9": "http://localhost:9/v1", "[::1]": "http://[::1]:11434/v1",
		"box.test:9": "http://box.test:9/v1", "https://box.test/": "https://box.test/v1", "http://box.test:9/v1": "http://box.test:9/v1",
	} {
		if got, err := ollamaURL(host); got != want || err != nil {
			t.Errorf("%s: got %q, %v", host, got, err)
		}
	}
}
