package v1alpha1

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAListDecodesWithoutTheFieldsThatDoNotFit(t *testing.T) {
	const text = `{"items": [
		{"metadata": {"name": "bad"}, "status": {"lastScheduleTime": "noon", "lastRun": "a"}, "spec": {
			"failedRunsHistoryLimit": 3000000000, "startingDeadlineSeconds": 9007199254740993,
			"runTemplate": {"spec": {"deadline": "2d", "metrics": ["mrr", 5], "revision": "v1", "pod": {"resources": {"limits": {"cpu": "1e1.5"}}}}}}},
		{"metadata": {"name": "good"}}]}`
	var list EvalScheduleList
	if err := json.Unmarshal([]byte(text), &list); err != nil {
		t.Fatal(err)
	}
	bad, good := list.Items[0], list.Items[1]
	var fields []string
	for _, fault := range bad.Faults {
		fields = append(fields, strings.Fields(fault)[0])
	}
	if diff := cmp.Diff([]string{
		"spec.failedRunsHistoryLimit", "spec.runTemplate.spec.deadline", "spec.runTemplate.spec.metrics",
		"spec.runTemplate.spec.pod.resources.limits.cpu", "status.lastScheduleTime",
	}, fields); diff != "" {
		t.Error(diff)
	}
	if bad.Name != "bad" || bad.Status.LastRun != "a" || bad.Spec.RunTemplate.Spec.Revision != "v1" || *bad.Spec.StartingDeadlineSeconds != 1<<53+1 {
		t.Errorf("the rest is %+v", bad)
	}
	if good.Name != "good" || good.Unreadable() != nil {
		t.Errorf("its neighbour is %+v", good)
	}
	if err := json.Unmarshal([]byte(`{}`), &bad); err != nil || bad.Unreadable() != nil {
		t.Errorf("decoded anew, it has %v and %v", err, bad.Unreadable())
	}
}
