package web

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"

	"winnow"
	"winnow/internal/manual"
	"winnow/internal/web/page"
)

// This file serves the skill, by agentskills.io's discovery. It has several files, so it comes as an archive.

const skillName = "winnow"

// skillArchive gives the same bytes each time.
func skillArchive() []byte {
	var out bytes.Buffer
	files, _ := fs.Sub(winnow.Files, "skills/"+skillName)
	packed := gzip.NewWriter(&out)
	archive := tar.NewWriter(packed)
	_, _, _ = archive.AddFS(files), archive.Close(), packed.Close()
	return out.Bytes()
}

func skillDescription() string {
	data, _ := fs.ReadFile(winnow.Files, "skills/"+skillName+"/SKILL.md")
	var head struct{ Description string }
	_ = yaml.Unmarshal([]byte(strings.SplitN(string(data), "---", 3)[1]), &head)
	return head.Description
}

func (v *visit) serveSkills() (*page.Page, error) {
	switch name := v.r.PathValue("name"); name {
	case "index.json":
		return v.sendJSON(jsonType, object{"$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json", "skills": []object{{
			"name": skillName, "description": skillDescription(), "type": "archive", "url": v.Origin + manual.SkillsPath + skillName + ".tar.gz",
			"digest": fmt.Sprintf("sha256:%x", sha256.Sum256(skillArchive())),
		}}})
	case skillName + ".tar.gz":
		return v.send("application/gzip", skillArchive())
	default:
		return v.sendFile(winnow.Files, "skills/"+name)
	}
}
