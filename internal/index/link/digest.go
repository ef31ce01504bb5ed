package link

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
)

// A digest is the bytes from which a hash is made.
type digest []byte

func (d *digest) texts(parts ...string) {
	for _, part := range parts {
		*d = append(append(*d, part...), 0)
	}
	*d = append(*d, 1)
}

func (d *digest) number(n uint32) { *d = binary.LittleEndian.AppendUint32(*d, n) }

func (d *digest) flag(set bool) {
	if set {
		*d = append(*d, 2)
	}
	*d = append(*d, 3)
}

func (d *digest) targets(list []lang.Target) {
	for _, t := range list {
		d.texts(t.File, t.Space, t.Path, t.Under)
	}
	d.texts()
}

func (d *digest) resolution(r *lang.Resolution) {
	d.targets(r.Targets)
	d.texts(r.Loads...)
	d.texts(r.Package)
	d.flag(r.Standard)
	d.flag(r.Unknown)
}

// PlacementHash tells placements apart.
func PlacementHash(place *lang.Placement) uint64 {
	out := make(digest, 0, 1024)
	out.texts(place.Project, place.Space, place.Unit)
	out.texts(place.Sees...)
	out.texts(place.Needs...)
	for i := range place.Imports {
		out.resolution(&place.Imports[i])
	}
	if suite := place.Suite; suite != nil {
		out.texts(suite.Runner, suite.Dir, suite.Config)
		out.targets(suite.Loads)
		out.targets(suite.Uses)
		out.texts(suite.Functions...)
		out.texts(suite.Classes...)
		out.flag(suite.Doctests)
		out.flag(suite.TypeChecked)
		out.flag(suite.Remote)
	}
	return xxh3.Hash(out)
}
