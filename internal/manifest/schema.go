package manifest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"ragauge.dev/ragauge/config/crd"
	"ragauge.dev/ragauge/internal/outbound"
)

// checker does to one kind what the API server does: prune, default, validate.
type checker struct {
	structure *schema.Structural
	values    validation.SchemaValidator
	rules     *cel.Validator
}

// checkers are built on first use, since compiling a kind's CEL rules takes longer than a small run.
var checkers = map[string]func() (*checker, error){
	kindDataset:  checkerOf("evaldatasets"),
	kindRun:      checkerOf("evalruns"),
	kindSchedule: checkerOf("evalschedules"),
	kindGate:     checkerOf("qualitygates"),
}

func checkerOf(plural string) func() (*checker, error) {
	return sync.OnceValues(func() (*checker, error) {
		text, err := crd.Files.ReadFile("ragauge.dev_" + plural + ".yaml")
		if err != nil {
			return nil, err
		}
		var definition apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal(text, &definition); err != nil {
			return nil, err
		}
		var props apiextensions.JSONSchemaProps
		err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(definition.Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil)
		if err != nil {
			return nil, err
		}
		delete(props.Properties, "status")
		c := new(checker)
		if c.structure, err = schema.NewStructural(&props); err != nil {
			return nil, err
		}
		c.rules = cel.NewValidator(c.structure, true, celconfig.PerCallLimit)
		c.values, _, err = validation.NewSchemaValidator(&props)
		return c, err
	})
}

// decode checks an object against its kind's schema, reporting every problem, and fills into with it and its defaults.
func decode(kind string, object map[string]any, into any) error {
	c, err := checkers[kind]()
	if err != nil {
		return fmt.Errorf("read the schema of %s: %w", kind, err)
	}
	delete(object, "status")
	var problems []string
	for _, path := range pruning.PruneWithOptions(object, c.structure, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		problems = append(problems, fmt.Sprintf("unknown field %q; %s", path, knownFields(c.structure, path)))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, c.structure)
	defaulting.Default(object, c.structure)
	broken := append(validation.ValidateCustomResource(nil, object, c.values), listtype.ValidateListSetsAndMaps(nil, c.structure, object)...)
	if len(broken) == 0 { // the rules assume values of the right type
		broken, _ = c.rules.Validate(context.Background(), nil, c.structure, object, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, problem := range broken {
		// The value is quoted, and may be a URL with a password in it.
		problems = append(problems, outbound.PublicURL(withFix(strings.Replace(problem.Error(), problem.Field+" in body ", "", 1))))
	}
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, "\n  "))
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object, into); err != nil {
		return err
	}
	return into.(interface{ Unreadable() error }).Unreadable()
}

// withFix adds the usual fix to a complaint about a number where text belongs, or the other way round.
func withFix(detail string) string {
	if before, _, found := strings.Cut(detail, "must be of type string"); found {
		return before + "must be of type string; put it in quotes"
	}
	if before, _, found := strings.Cut(detail, `Invalid value: "string": must be of type number`); found {
		return before + "must be of type number; write it as 0.8, with no quotes, comma or % sign"
	}
	return detail
}

// knownFields lists what may stand where an unknown field does.
func knownFields(structure *schema.Structural, path string) string {
	steps := strings.Split(path, ".")
	for _, step := range steps[:len(steps)-1] {
		name, _, indexed := strings.Cut(step, "[")
		structure = new(structure.Properties[name])
		if indexed && structure.Items != nil {
			structure = structure.Items
		}
	}
	return "the fields there are " + strings.Join(slices.Sorted(maps.Keys(structure.Properties)), ", ")
}
