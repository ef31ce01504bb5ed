package flaky

import (
	"encoding/binary"
	"errors"
)

// A stored record is a version, the flag, and then the results, all of fixed
// size and little-endian.
const (
	version         = 1
	observationSize = 5*8 + 7 + 4
	headSize        = 3 + 8 + 4 + observationSize
)

var order = binary.LittleEndian

// Encode returns the record in its stored form.
func (r *Record) Encode() []byte {
	out := make([]byte, 0, headSize+8*len(r.Flag.Kinds)+observationSize*len(r.Seen))
	out = append(out, version, byte(r.Flag.Evidence), byte(len(r.Flag.Kinds)))
	out = r.Flag.Witness.encode(order.AppendUint32(order.AppendUint64(out, uint64(r.Flag.At)), uint32(r.Flag.Quiet)))
	for _, kind := range r.Flag.Kinds {
		out = order.AppendUint64(out, kind)
	}
	for i := range r.Seen {
		out = r.Seen[i].encode(out)
	}
	return out
}

func (o *Observation) encode(out []byte) []byte {
	for _, word := range [...]uint64{uint64(o.At), uint64(o.Tree), uint64(o.Since), o.Branch, o.Kind} {
		out = order.AppendUint64(out, word)
	}
	dirty := byte(0)
	if o.Dirty {
		dirty = 1
	}
	return append(append(out, o.Commit[:]...), byte(o.Outcome), byte(o.Reach), o.Retries, dirty)
}

// Decode reads a stored record.
func Decode(data []byte) (*Record, error) {
	if len(data) < headSize || data[0] != version || Evidence(data[1]) > SameTree ||
		len(data) < headSize+8*int(data[2]) || (len(data)-headSize-8*int(data[2]))%observationSize != 0 {
		return nil, errors.New("a test's record is damaged")
	}
	r := &Record{Flag: Flag{
		Evidence: Evidence(data[1]), At: int64(order.Uint64(data[3:])), Quiet: int32(order.Uint32(data[11:])), Witness: decodeObservation(data[15:]),
	}}
	rest := data[headSize:]
	for range data[2] {
		r.Flag.Kinds, rest = append(r.Flag.Kinds, order.Uint64(rest)), rest[8:]
	}
	r.Seen = make([]Observation, 0, len(rest)/observationSize+1)
	for ; len(rest) > 0; rest = rest[observationSize:] {
		r.Seen = append(r.Seen, decodeObservation(rest))
	}
	return r, nil
}

func decodeObservation(data []byte) Observation {
	word := func(i int) uint64 { return order.Uint64(data[8*i:]) }
	return Observation{
		At: int64(word(0)), Tree: int64(word(1)), Since: int64(word(2)), Branch: word(3), Kind: word(4),
		Commit: [7]byte(data[40:]), Outcome: Outcome(data[47]), Reach: Reach(data[48]), Retries: data[49], Dirty: data[50] != 0,
	}
}
