package analytics

import (
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// IngestedTests is the results of an Ingest. To decode them is a fifth of all the work on one, so all cores take part.
type IngestedTests []IngestedTest

// UnmarshalJSONFrom cuts the array into batches, and decodes each while it finds the next.
func (tests *IngestedTests) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, (*[]IngestedTest)(tests))
	}
	const batchBytes = 64 << 10
	var (
		group   sync.WaitGroup
		batches [][]IngestedTest
		faults  []*error
	)
	// The decoder's own options change as it goes.
	options := json.JoinOptions(decoder.Options())
	_, err := decoder.ReadToken()
	for first := 0; err == nil && decoder.PeekKind() != ']'; {
		data, count := append(make([]byte, 0, batchBytes+batchBytes/8), '['), 0
		for ; err == nil && len(data) < batchBytes && decoder.PeekKind() != ']'; count++ {
			var value jsontext.Value
			value, err = decoder.ReadValue()
			data = append(append(data, value...), ',')
		}
		batch, from, fault := make([]IngestedTest, count), first, new(error)
		batches, faults, first, data[len(data)-1] = append(batches, batch), append(faults, fault), first+count, ']'
		group.Go(func() {
			if err := json.Unmarshal(data, new(batch[:0]), options); err != nil {
				*fault = fmt.Errorf("counting from test %d: %w", from, err)
			}
		})
	}
	if group.Wait(); err != nil {
		return err
	}
	for _, fault := range faults {
		if *fault != nil {
			return *fault
		}
	}
	*tests = slices.Concat(batches...)
	_, err = decoder.ReadToken()
	return err
}
