package op

import "winnow/internal/index"

// ShadowGraph counts the edges by how sure they are.
type ShadowGraph struct{}

func shadowGraph(ix *index.Index, dir string) *ShadowGraph { return nil }
