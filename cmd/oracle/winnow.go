package main

import (
	"encoding/json"
	"fmt"
	"os"
)

// A mapEdge is an edge as winnow prints it.
type mapEdge struct {
	Src       string `json:"src"`
	Dst       string `json:"dst"`
	ViaBarrel bool   `json:"via_barrel"`
	ByMethod  bool   `json:"by_method"`
}

// winnowEdges maps a checkout, and stores nothing in it.
func winnowEdges(winnow, root string) ([]mapEdge, error) {
	storage, err := os.MkdirTemp("", "winnow-oracle")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(storage) }()
	out, err := command(root, winnow, "update-maps", "--edges", "--json", "--storage-dir", storage).Output()
	if err != nil {
		return nil, fmt.Errorf("winnow update-maps: %w\n%s", err, out)
	}
	var reply struct{ Edges []mapEdge }
	if err := json.Unmarshal(out, &reply); err != nil {
		return nil, fmt.Errorf("read winnow's edges: %w", err)
	}
	return reply.Edges, nil
}
