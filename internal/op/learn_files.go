package op

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"winnow/internal/config"
	"winnow/internal/footprint"
	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/learn"
	"winnow/internal/selection"
	"winnow/internal/storage"
)

// This file carries footprints between checkouts.

func (p *project) exportFootprints(ctx context.Context, file string) error {
	store, err := p.openHistory(ctx)
	if err != nil {
		return err
	}
	stored, err := store.Footprints(ctx)
	if err != nil {
		return err
	}
	if err = storage.WriteFile(file, footprint.Pack(stored.Content)); err != nil {
		return fmt.Errorf("the footprints are stored, but not exported: %w; name a file in a folder that you can write to", err)
	}
	return nil
}

func (p *project) importFootprints(ctx context.Context, files []string) (*Learning, error) {
	set, err := readFootprintFiles(files)
	if err != nil {
		return nil, err
	}
	ix, err := p.open(ctx, index.Auto, false)
	if err != nil {
		return nil, err
	}
	settings, known := p.settingsOrNone(), selection.Nothing(ix, selection.Options{Scope: p.scope})
	if !slices.ContainsFunc(set.Tests, func(test footprint.Test) bool { return len(known.InFile(test.File)) > 0 }) {
		return nil, invalid("%s has no test of this project; nothing was imported. Export the footprints from a checkout of this one", files[0])
	}
	store, err := history.Open(ctx, p.storage, history.Options{Create: true, Wait: patientWait})
	if err != nil {
		return nil, err
	}
	p.stores = append(p.stores, store)
	if err := p.checkImport(ctx, store, settings, ix, set); err != nil {
		return nil, err
	}
	set, err = p.updateFootprints(ctx, store, settings, func(old *footprints) *footprint.Set {
		if old != nil && len(old.invalid) == 0 && old.set.Tree.Fingerprint() == set.Tree.Fingerprint() {
			return learn.Join(old.set, set)
		}
		return set
	})
	if err != nil {
		return nil, fmt.Errorf("nothing was imported: %w", err)
	}
	result := p.describeFootprints(set, ix)
	result.Imported = files
	return result, nil
}

// checkImport warns if a set does not apply here, and refuses it if the stored one does.
func (p *project) checkImport(ctx context.Context, store *history.Store, settings *config.Config, ix *index.Index, set *footprint.Set) error {
	applies := func(f *footprints) bool {
		learned := f.learned(ctx, p.present(ix), "", selection.Options{Scope: p.scope})
		for at := 0; learned != nil && at < len(f.set.Tests); at++ {
			if !learned.IsStale(at) {
				return true
			}
		}
		return false
	}
	given := &footprints{set: set}
	if p.checkConditions(ctx, given, settings); !applies(given) && len(given.invalid) > 0 {
		if old, _ := p.readFootprints(ctx, &store.Reader, settings); applies(old) {
			return invalid("nothing was imported, since the stored footprints apply here and these do not: %s", given.invalid[0])
		}
	}
	for _, why := range given.invalid {
		p.Warn("the footprints do not all apply here: " + why)
	}
	return nil
}

func readFootprintFiles(files []string) (all *footprint.Set, err error) {
	for _, file := range files {
		var set *footprint.Set
		packed, err := os.Open(file)
		if err == nil {
			set, err = footprint.Unpack(packed)
			_ = packed.Close()
		}
		switch {
		case err != nil:
			return nil, invalid("%s: %v; nothing was imported. Give a file that `winnow learn --export` wrote, with this winnow or an earlier one", file, cause(err))
		case set.Naming != footprint.Naming:
			return nil, invalid("%s was recorded by a winnow that names functions otherwise; nothing was imported. Export it again with this one", file)
		case all == nil:
			all = set
		case all.Tree.Fingerprint() != set.Tree.Fingerprint():
			return nil, invalid("%s and %s were recorded on different trees; nothing was imported. Give the newer one alone", files[0], file)
		default:
			all = learn.Join(all, set)
		}
	}
	return all, nil
}

// cause returns an error without the path that it names.
func cause(err error) error {
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		return failed.Err
	}
	return err
}
