package main

import (
	"encoding/json"
	"fmt"
	"os"
)

// winnowEdges returns the edges that winnow prints for a checkout, but for those
// that it follows through a barrel, as no oracle does.
func winnowEdges(winnow, root string) (map[edge]bool, error) {
	storage, err := os.MkdirTemp("", "winnow-oracle")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(storage) }()
	out, err := command(root, winnow, "update-maps", "--edges", "--json", "--storage-dir", storage).Output()
	if err != nil {
		return nil, fmt.Errorf("winnow update-maps: %w\n%s", err, out)
	}
	var reply struct {
		Edges []struct {
			Src, Dst  string
			ViaBarrel bool `json:"via_barrel"`
		}
	}
	if err := json.Unmarshal(out, &reply); err != nil {
		return nil, fmt.Errorf("read winnow's edges: %w", err)
	}
	edges := map[edge]bool{}
	for _, e := range reply.Edges {
		if !e.ViaBarrel {
			edges[edge{e.Src, e.Dst}] = true
		}
	}
	return edges, nil
}
