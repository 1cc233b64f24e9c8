package v1alpha1

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
)

// Decoding says how an object came out of its JSON.
//
// A schema lets in more than Go can hold, such as a number past its type, and a stored object may be older than the schema.
// One such object would fail every list and watch of its kind, in all namespaces. So the four kinds decode without the
// fields that do not fit, and whoever acts on one must first ask Unreadable.
type Decoding struct {
	// Faults names the fields that were left out, each with its cause.
	Faults []string
}

// Unreadable returns nil if every field was decoded.
func (d *Decoding) Unreadable() error {
	if d.Faults == nil {
		return nil
	}
	return errors.New(strings.Join(d.Faults, "; "))
}

// UnmarshalJSON notes the fields that do not fit, and keeps the rest.
func (d *EvalDataset) UnmarshalJSON(data []byte) (err error) {
	type fields EvalDataset
	d.Faults, err = decodeWhatFits(data, (*fields)(d))
	return err
}

// UnmarshalJSON notes the fields that do not fit, and keeps the rest.
func (r *EvalRun) UnmarshalJSON(data []byte) (err error) {
	type fields EvalRun
	r.Faults, err = decodeWhatFits(data, (*fields)(r))
	return err
}

// UnmarshalJSON notes the fields that do not fit, and keeps the rest.
func (s *EvalSchedule) UnmarshalJSON(data []byte) (err error) {
	type fields EvalSchedule
	s.Faults, err = decodeWhatFits(data, (*fields)(s))
	return err
}

// UnmarshalJSON notes the fields that do not fit, and keeps the rest.
func (g *QualityGate) UnmarshalJSON(data []byte) (err error) {
	type fields QualityGate
	g.Faults, err = decodeWhatFits(data, (*fields)(g))
	return err
}

func decodeWhatFits[T any](data []byte, into *T) (faults []string, err error) {
	if json.Unmarshal(data, into) == nil {
		return nil, nil
	}
	var object map[string]any
	if err := json.Unmarshal(data, &object); err != nil {
		return nil, err
	}
	decode := func(part map[string]any) error {
		encoded, err := json.Marshal(part)
		if err != nil {
			return err
		}
		*into = *new(T)
		return json.Unmarshal(encoded, into)
	}
	faults = dropMisfits(object, "", decode)
	return faults, decode(object)
}

// dropMisfits tries each member alone, since a decoder stops at the first bad duration or quantity and does not say where it was.
func dropMisfits(object map[string]any, path string, try func(map[string]any) error) (faults []string) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		err := try(map[string]any{name: object[name]})
		if err == nil {
			continue
		}
		tryWithin := func(part map[string]any) error { return try(map[string]any{name: part}) }
		if inner, ok := object[name].(map[string]any); ok && tryWithin(map[string]any{}) == nil {
			faults = append(faults, dropMisfits(inner, path+name+".", tryWithin)...)
			continue
		}
		delete(object, name)
		faults = append(faults, fmt.Sprintf("%s%s cannot be read, so correct or remove it: %v", path, name, err))
	}
	return faults
}
