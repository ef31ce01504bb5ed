package lockfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"winnow/internal/lang"
	"winnow/internal/text"
)

// The fields of package.json that neither Node nor a runner reads.
var isMetadata = lang.Words(`description keywords homepage bugs license licenses author contributors maintainers funding
	repository private publishConfig eslintConfig eslintIgnore prettier stylelint commitlint lint-staged husky
	simple-git-hooks size-limit`)

type jsManifest struct{ settings, ranges map[string]string }

// isJSON spares gjson, which recurses without a bound.
func isJSON(src string) bool { return !text.IsTooDeep(src) && gjson.Valid(src) }

func readManifest(v snapshot) (jsManifest, error) {
	m := jsManifest{map[string]string{}, map[string]string{}}
	if !isJSON(v.text) || !gjson.Parse(v.text).IsObject() {
		return m, errors.New("not a JSON object")
	}
	ranges := map[string][]string{}
	for key, value := range gjson.Parse(v.text).ForEach {
		switch {
		case slices.Contains(dependencyFields, key.Str):
			for name, versions := range value.ForEach {
				ranges[name.Str] = append(ranges[name.Str], versions.Str)
			}
		case !isMetadata(key.Str):
			// Keys keep their order, which is meaning in "exports".
			m.settings[key.Str] = value.Get("@ugly").Raw
		}
	}
	for name, list := range ranges {
		slices.Sort(list)
		m.ranges[name] = strings.Join(slices.Compact(list), "\n")
	}
	return m, nil
}

// compareManifest compares two versions of a package.json.
func compareManifest(e edit) ([]Package, error) {
	before, after, err := parseBoth(e, readManifest)
	if err != nil {
		return nil, err
	}
	if err := sameSettings(before.settings, after.settings); err != nil {
		return nil, err
	}
	changed := differing(before.ranges, after.ranges)
	if len(changed) == 0 {
		return nil, nil
	}
	p := surveyJS(e.dir, e.old.tree, e.new.tree)
	packages := make([]Package, len(changed))
	for i, name := range changed {
		packages[i] = Package{Name: name, Direct: true}
		p.classify(&packages[i])
	}
	return packages, nil
}
