package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// A tree maps paths to contents.
type tree map[string][]byte

func (t tree) names() []string { return slices.Sorted(maps.Keys(t)) }

// under moves all files into a folder.
func (t tree) under(dir string) tree {
	moved := tree{}
	for name, content := range t {
		moved[dir+"/"+name] = content
	}
	return moved
}

func modeOf(name string) fs.FileMode {
	if strings.HasSuffix(name, "/") || strings.TrimSuffix(path.Base(name), ".exe") == "winnow" && !strings.Contains(name, "completion") {
		return 0o755
	}
	return 0o644
}

// tarGz lists each folder before its files, as dpkg needs.
func (t tree) tarGz(modified time.Time) ([]byte, error) {
	entries := maps.Clone(t)
	for name := range t {
		for i, letter := range name {
			if letter == '/' {
				entries[name[:i+1]] = nil
			}
		}
	}
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, name := range entries.names() {
		header := &tar.Header{Name: name, Size: int64(len(entries[name])), Mode: int64(modeOf(name)), ModTime: modified, Uname: "root", Gname: "root", Format: tar.FormatGNU}
		err := archive.WriteHeader(header)
		if _, failure := archive.Write(entries[name]); err != nil || failure != nil {
			return nil, errors.Join(err, failure)
		}
	}
	err := archive.Close()
	return gzipped(out.Bytes()), err
}

func (t tree) zip(modified time.Time) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range t.names() {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified}
		header.SetMode(modeOf(name))
		file, err := archive.CreateHeader(header)
		if err == nil {
			_, err = file.Write(t[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	// The level is valid, and a write to memory cannot fail.
	packer, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
	_, _ = packer.Write(data)
	_ = packer.Close()
	return out.Bytes()
}
