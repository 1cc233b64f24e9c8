package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Tier says what a dataset is for.
// +kubebuilder:validation:Enum=Smoke;Regression;Blind
type Tier string

// The tiers.
const (
	TierSmoke      Tier = "Smoke"
	TierRegression Tier = "Regression"
	TierBlind      Tier = "Blind"
)

// EvalDatasetSpec says where the cases are and how to read them.
// +kubebuilder:validation:XValidation:rule="has(self.source) || (has(self.qrels) && has(self.ranking))",message="set source, or both qrels and ranking for TREC files"
type EvalDatasetSpec struct {
	// tier is Smoke (a few dozen cases for a quick check), Regression (the default), or Blind (cases stay hidden in every report).
	// +optional
	// +default="Regression"
	Tier Tier `json:"tier,omitempty"`

	// version is your name for this content, such as "2027-01". It is kept in each run's provenance.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Version string `json:"version,omitempty"`

	// owner is who answers for the set.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Owner string `json:"owner,omitempty"`

	// changeNote says why this version differs from the last.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	ChangeNote string `json:"changeNote,omitempty"`

	// source is the file of cases. A change of content makes a new snapshot and reruns nothing.
	// +optional
	Source *Source `json:"source,omitempty"`

	// qrels is a BEIR or TREC file of relevance judgments for the cases.
	// +optional
	Qrels *Source `json:"qrels,omitempty"`

	// ranking is a TREC run file: what the system retrieved for each query.
	// +optional
	Ranking *Source `json:"ranking,omitempty"`

	// corpus is a file of passages that gives context_ids their texts.
	// +optional
	Corpus *Source `json:"corpus,omitempty"`

	// predictions is a file of the system's answers and passages, one for each case in the cases' order, as LlamaIndex saves them.
	// +optional
	Predictions *Source `json:"predictions,omitempty"`

	// columns maps a field of a case to the file's own column, such as {query: 用户提问}. Only needed where names are not recognised.
	// A nested key is written as metadata.domain, and "" leaves the field out.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Columns map[string]string `json:"columns,omitempty"`

	// sheet picks one sheet of a workbook.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Sheet string `json:"sheet,omitempty"`

	// encoding names the text encoding of a file that is not UTF-8, such as gbk or windows-1252.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	Encoding string `json:"encoding,omitempty"`

	// listSeparator splits a list that is written as one text, such as passages joined by "|". Lists in JSON or Python spelling need none.
	// +optional
	// +kubebuilder:validation:MaxLength=16
	ListSeparator string `json:"listSeparator,omitempty"`

	// redact masks personal data in the cases and in the system's replies before either reaches the store or the judge.
	// +optional
	Redact *Redaction `json:"redact,omitempty"`

	// refreshInterval is how often an http, s3 or volume source is read again, such as 1h. Left out, only an edit reads it again.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ms|s|m)){1,4}$`
	RefreshInterval *metav1.Duration `json:"refreshInterval,omitempty"`

	// pod shapes the pod that reads an http, s3 or volume source.
	// +optional
	Pod *PodOptions `json:"pod,omitempty"`
}

// Redaction lists what to mask.
// +kubebuilder:validation:MinProperties=1
type Redaction struct {
	// builtin picks ready-made rules.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=4
	// +kubebuilder:validation:items:Enum=email;phone;card;id
	Builtin []string `json:"builtin,omitempty"`

	// patterns are your own regular expressions, in RE2 syntax.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=1024
	Patterns []string `json:"patterns,omitempty"`
}

// Covers reports whether these rules include those that are asked for. Either may be nil.
func (r *Redaction) Covers(asked *Redaction) bool {
	if asked == nil || r == nil {
		return asked == nil
	}
	includes := func(have, want []string) bool {
		return !slices.ContainsFunc(want, func(rule string) bool { return !slices.Contains(have, rule) })
	}
	return includes(r.Builtin, asked.Builtin) && includes(r.Patterns, asked.Patterns)
}

// Source is where one file comes from. Set exactly one field.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type Source struct {
	// inline holds the file's text, or a list of cases.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Inline *JSON `json:"inline,omitempty"`

	// configMap reads one key of a ConfigMap, from data or binaryData.
	// +optional
	ConfigMap *ConfigMapSource `json:"configMap,omitempty"`

	// http downloads the file in a Job.
	// +optional
	HTTP *HTTPSource `json:"http,omitempty"`

	// s3 downloads an object, or every object under a prefix, in a Job.
	// +optional
	S3 *S3Source `json:"s3,omitempty"`

	// volume reads the file from a PersistentVolumeClaim in a Job.
	// +optional
	Volume *VolumeSource `json:"volume,omitempty"`

	// pushed takes the cases from `ragauge dataset push`. Write it as {}.
	// +optional
	Pushed *PushedSource `json:"pushed,omitempty"`
}

// ConfigMapSource is one key of a ConfigMap in the same namespace.
type ConfigMapSource struct {
	// name of the ConfigMap.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// key that holds the file.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key"`
}

// HTTPSource is a file on a web server.
type HTTPSource struct {
	// url of the file.
	// +required
	// +kubebuilder:validation:Pattern=`^https?://[^@/\s]+([/?].*)?$`
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url"`

	// sha256 is the checksum, in hex, that the file must have.
	// +optional
	// +kubebuilder:validation:Pattern=`^[0-9a-fA-F]{64}$`
	SHA256 string `json:"sha256,omitempty"`

	Connection `json:",inline"`
}

// S3Source is an object or a prefix in an S3-compatible store. With no credentials the request is anonymous.
// +kubebuilder:validation:ExactlyOneOf=key;prefix
// +kubebuilder:validation:XValidation:rule="has(self.accessKeyIDSecretRef) == has(self.secretAccessKeySecretRef)",message="set both accessKeyIDSecretRef and secretAccessKeySecretRef, or neither"
// +kubebuilder:validation:XValidation:rule="!(has(self.accessKeyIDSecretRef) && has(self.workloadIdentity) && self.workloadIdentity)",message="use either keys from a Secret or workloadIdentity"
type S3Source struct {
	// endpoint is the store's URL. Defaults to https://s3.amazonaws.com.
	// +optional
	// +kubebuilder:validation:Pattern=`^https?://[^@/\s]+/?$`
	// +kubebuilder:validation:MaxLength=2048
	Endpoint string `json:"endpoint,omitempty"`

	// region of the bucket.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	Region string `json:"region,omitempty"`

	// bucket that holds the file.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	Bucket string `json:"bucket"`

	// key of one object.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Key string `json:"key,omitempty"`

	// prefix selects every object under it; they are read in key order as one set.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Prefix string `json:"prefix,omitempty"`

	// accessKeyIDSecretRef holds the access key id.
	// +optional
	AccessKeyIDSecretRef *SecretKeyRef `json:"accessKeyIDSecretRef,omitempty"`

	// secretAccessKeySecretRef holds the secret access key.
	// +optional
	SecretAccessKeySecretRef *SecretKeyRef `json:"secretAccessKeySecretRef,omitempty"`

	// workloadIdentity signs requests as the pod's cloud identity; name its account in pod.serviceAccountName.
	// +optional
	WorkloadIdentity bool `json:"workloadIdentity,omitempty"`

	// caBundle holds PEM certificates to trust besides the system's.
	// +optional
	// +kubebuilder:validation:MaxLength=65536
	CABundle string `json:"caBundle,omitempty"`
}

// VolumeSource is a file on a PersistentVolumeClaim, mounted read-only.
type VolumeSource struct {
	// claimName names the claim.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ClaimName string `json:"claimName"`

	// path of the file within the volume, or of a folder whose files are read as one set. With no cluster it is relative to the manifest's folder.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Path string `json:"path"`
}

// PushedSource has no settings.
type PushedSource struct{}

// EvalDatasetStatus describes the snapshot that new runs use.
type EvalDatasetStatus struct {
	Observed `json:",inline"`

	// digest identifies the last good snapshot. It stays when the source breaks.
	// +optional
	Digest string `json:"digest,omitempty"`

	// cases is the number of cases in the snapshot.
	// +optional
	Cases int `json:"cases,omitempty"`

	// grades counts the relevance judgments by grade.
	// +optional
	Grades map[string]int `json:"grades,omitempty"`

	// categories counts the cases of the 50 largest categories.
	// +optional
	Categories map[string]int `json:"categories,omitempty"`

	// kinds counts normal, ambiguous and unanswerable cases.
	// +optional
	Kinds map[string]int `json:"kinds,omitempty"`

	// columns shows which of the file's columns each field was read from.
	// +optional
	Columns map[string]string `json:"columns,omitempty"`

	// warnings are things worth fixing that do not stop a run.
	// +optional
	// +listType=atomic
	Warnings []string `json:"warnings,omitempty"`

	// versions lists the last 10 snapshots, newest first.
	// +optional
	// +listType=atomic
	Versions []DatasetVersion `json:"versions,omitempty"`

	// lastFetchTime is when an http, s3 or volume source was last read.
	// +optional
	LastFetchTime *metav1.Time `json:"lastFetchTime,omitempty"`
}

// DatasetVersion records who changed a dataset, why, and what changed.
type DatasetVersion struct {
	// digest identifies the snapshot.
	// +required
	Digest string `json:"digest"`

	// version is spec.version at the time.
	// +optional
	Version string `json:"version,omitempty"`

	// author is who pushed it, or else spec.owner.
	// +optional
	Author string `json:"author,omitempty"`

	// note says why it changed.
	// +optional
	Note string `json:"note,omitempty"`

	// time is when the snapshot was taken.
	// +required
	Time metav1.Time `json:"time"`

	// cases is the size of the snapshot.
	// +required
	Cases int `json:"cases"`

	// added counts case ids that the version before did not have.
	// +optional
	Added int `json:"added,omitempty"`

	// removed counts case ids that are gone.
	// +optional
	Removed int `json:"removed,omitempty"`

	// changed counts cases whose content differs.
	// +optional
	Changed int `json:"changed,omitempty"`
}

// EvalDataset is a set of test questions and what is expected for them, kept as immutable snapshots.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=ragauge
// +kubebuilder:printcolumn:name=Tier,type=string,JSONPath=`.spec.tier`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name=Cases,type=integer,JSONPath=`.status.cases`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Digest,type=string,priority=1,JSONPath=`.status.digest`
type EvalDataset struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec says where the cases are and how to read them.
	// +required
	Spec EvalDatasetSpec `json:"spec"`

	// status describes the snapshot that new runs use.
	// +optional
	// +default={"observedGeneration":-1}
	Status EvalDatasetStatus `json:"status,omitzero"`

	Decoding `json:"-"`
}

// EvalDatasetList is a list of EvalDatasets.
// +kubebuilder:object:root=true
type EvalDatasetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []EvalDataset `json:"items"`
}

// Pushed reports whether the cases come from `ragauge dataset push`.
func (s *EvalDatasetSpec) Pushed() bool { return s.Source != nil && s.Source.Pushed != nil }

// Sources lists the files that are set: cases, qrels, ranking, corpus, predictions.
func (s *EvalDatasetSpec) Sources() []*Source {
	var sources []*Source
	for _, source := range []*Source{s.Source, s.Qrels, s.Ranking, s.Corpus, s.Predictions} {
		if source != nil {
			sources = append(sources, source)
		}
	}
	return sources
}

// SecretRefs lists the keys that reading the dataset needs.
func (s *EvalDatasetSpec) SecretRefs() []SecretKeyRef {
	var refs []SecretKeyRef
	for _, source := range s.Sources() {
		if source.HTTP != nil {
			refs = append(refs, source.HTTP.secretRefs()...)
		}
		if source.S3 != nil {
			refs = appendRef(appendRef(refs, source.S3.AccessKeyIDSecretRef), source.S3.SecretAccessKeySecretRef)
		}
	}
	return refs
}
