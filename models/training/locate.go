package training

import (
	"os"
	"path/filepath"

	"github.com/claimgrid/claimgrid/internal/paths"
)

// FolderOf returns where the model with a key lies among the stored stages, or "".
func FolderOf(stages, key string) string {
	if !filepath.IsLocal(key) {
		return ""
	}
	folder := filepath.Join(stages, key, modelFolder)
	if _, err := os.Stat(folder); err != nil {
		return ""
	}
	return paths.Absolute(folder)
}
