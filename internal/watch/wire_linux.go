package watch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"winnow/internal/git"
)

// A command connects for each question, and sends one message. The watcher sends one
// byte to show that it is alive, and then a message, or nothing if it has no answer.
// A message is a list of texts.

// protocol changes with the messages, or with what they mean.
const protocol = 1

// What a question starts with.
const (
	askScan   = "scan"
	askOutput = "output"
	askObject = "object"
)

// maxMessage bounds a message. A command gets a larger answer from git.
const maxMessage = 64 << 20

// address is abstract, so it leaves no file behind, and is free again when its owner dies.
// A command that sees another folder at root, or gives git other settings, has another.
func address(root string) *net.UnixAddr {
	var stat unix.Stat_t
	_ = unix.Stat(root, &stat)
	settings := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !slices.ContainsFunc(gitVariables, func(start string) bool { return strings.HasPrefix(variable, start) })
	})
	slices.Sort(settings)
	sum := xxh3.HashString128(fmt.Sprintf("%d %d %d %d %q %q", protocol, os.Geteuid(), stat.Dev, stat.Ino, root, settings))
	return &net.UnixAddr{Net: "unix", Name: fmt.Sprintf("@winnow-watch-%016x%016x", sum.Hi, sum.Lo)}
}

// gitVariables start the variables that change git's answers.
var gitVariables = []string{
	"HOME=", "XDG_CONFIG_HOME=", "GIT_CONFIG", "GIT_OBJECT_", "GIT_ALTERNATE_", "GIT_NO_REPLACE_", "GIT_REPLACE_", "GIT_NAMESPACE=", "GIT_GRAFT_", "GIT_SHALLOW_",
}

// isOwnUser is the only guard, since an abstract address has no permissions.
func isOwnUser(conn *net.UnixConn) (own bool) {
	raw, err := conn.SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		own = err == nil && int(peer.Uid) == os.Geteuid()
	}) == nil && own
}

var errMalformed = errors.New("malformed message")

func send(w io.Writer, texts []string) error {
	data := make([]byte, 4, 256)
	for _, text := range texts {
		data = append(binary.LittleEndian.AppendUint32(data, uint32(len(text))), text...)
	}
	if len(data) > maxMessage {
		return errMalformed
	}
	binary.LittleEndian.PutUint32(data, uint32(len(data)-4))
	_, err := w.Write(data)
	return err
}

func receive(r io.Reader) (texts []string, err error) {
	var head [4]byte
	if _, err := io.ReadFull(r, head[:]); err != nil || binary.LittleEndian.Uint32(head[:]) > maxMessage {
		return nil, errors.Join(err, errMalformed)
	}
	data := make([]byte, binary.LittleEndian.Uint32(head[:]))
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, err
	}
	for len(data) > 0 {
		if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
			return nil, errMalformed
		}
		end := 4 + binary.LittleEndian.Uint32(data)
		texts, data = append(texts, string(data[4:end])), data[end:]
	}
	return texts, nil
}

// A scan is its tree, and then for each path its list, the path, its id, its mode and its size.
const scanFields = 5

func pathLists(scan *git.Scan) map[string]*[]string {
	return map[string]*[]string{"untracked": &scan.Untracked, "unsure": &scan.Unsure, "unlisted": &scan.Unlisted}
}

func encodeScan(scan *git.Scan) []string {
	texts := []string{scan.Tree}
	add := func(list string, entry git.Entry, size int64) {
		texts = append(texts, list, entry.Path, entry.ID, strconv.Itoa(int(entry.Mode)), strconv.FormatInt(size, 10))
	}
	for _, entry := range scan.Changed {
		add("changed", entry, 0)
	}
	for _, file := range scan.Rewritten {
		add("rewritten", file.Entry, file.Size)
	}
	for name, list := range pathLists(scan) {
		for _, path := range *list {
			add(name, git.Entry{Path: path}, 0)
		}
	}
	return texts
}

func decodeScan(texts []string) (*git.Scan, bool) {
	if len(texts)%scanFields != 1 {
		return nil, false
	}
	scan := &git.Scan{Tree: texts[0]}
	lists := pathLists(scan)
	for fields := range slices.Chunk(texts[1:], scanFields) {
		mode, badMode := strconv.ParseUint(fields[3], 10, 32)
		size, badSize := strconv.ParseInt(fields[4], 10, 64)
		switch entry, list := (git.Entry{Path: fields[1], ID: fields[2], Mode: uint32(mode)}), lists[fields[0]]; {
		case badMode != nil || badSize != nil:
			return nil, false
		case list != nil:
			*list = append(*list, entry.Path)
		case fields[0] == "rewritten":
			scan.Rewritten = append(scan.Rewritten, git.SizedEntry{Entry: entry, Size: size})
		default:
			scan.Changed = append(scan.Changed, entry)
		}
	}
	return scan, true
}
