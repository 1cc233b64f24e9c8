package v1alpha1

import (
	"bytes"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
)

// JSON is any JSON value, kept as written.
// +kubebuilder:validation:Type=""
// +kubebuilder:pruning:PreserveUnknownFields
type JSON struct {
	Raw []byte `json:"-"`
}

// MarshalJSON returns the value.
func (j JSON) MarshalJSON() ([]byte, error) {
	if len(j.Raw) == 0 {
		return []byte("null"), nil
	}
	return j.Raw, nil
}

// UnmarshalJSON keeps a copy of the value.
func (j *JSON) UnmarshalJSON(data []byte) error {
	j.Raw = bytes.Clone(data)
	return nil
}

// Affinity is a Pod's affinity. The CRDs leave out its schema, which is as large as all the rest of one.
type Affinity corev1.Affinity

// UnmarshalJSON refuses an unknown field, as that schema would.
func (a *Affinity) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode((*corev1.Affinity)(a))
}
