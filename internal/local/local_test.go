package local

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAWholePathIsAFile(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := errors.Join(os.Mkdir("models", 0o700), os.WriteFile("models/m", nil, 0o600), os.WriteFile("m.gguf", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for model, want := range map[string]string{filepath.Join(dir, "models/m"): "-m", "models/m": "-hf", "m.gguf": "", dir: ""} {
		if got, err := sourceFlag(model); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q, %v; want %q", model, got, err, want)
		}
	}
}
