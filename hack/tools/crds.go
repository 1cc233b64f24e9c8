// Package tools pins controller-gen, and the types from which `hack/tool prometheus-crds` has it make the Prometheus Operator's CRDs.
package tools

import _ "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
