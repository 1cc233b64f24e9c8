# Needs Go, bash and git. Everything else is fetched when a target first needs it.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null || sed -n 's/^appVersion: //p' charts/ragauge/Chart.yaml)
IMAGE ?= localhost/ragauge
ARCH ?= $(shell go env GOARCH)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST ?= dist
BUILDFLAGS ?= -trimpath
LDFLAGS = -s -w -X ragauge.dev/ragauge/internal/version.release=$(VERSION)

CONTROLLER_GEN := go tool -modfile=hack/tools/go.mod controller-gen
GOLANGCI_LINT := go tool -modfile=hack/lint/go.mod golangci-lint
KUBE_LINTER := go tool -modfile=hack/kubelint/go.mod kube-linter

# Lists the files, committed or new, that Git does not ignore.
FILES := git ls-files --cached --others --exclude-standard

.PHONY: help build image demo-image generate verify test e2e e2e-controllers soak lint bench demo demo-down dist

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "%-16s %s\n", $$1, $$2}' Makefile

build: ## Build bin/ragauge.
	go build -ldflags '$(LDFLAGS)' -o bin/ragauge ./cmd/ragauge

image: ## Build bin/image.tar, named IMAGE:VERSION, with no Docker daemon.
	GOOS=linux GOARCH=$(ARCH) go build -ldflags '$(LDFLAGS)' -o bin/image/ragauge ./cmd/ragauge
	go run ./hack/pack image $(IMAGE):$(VERSION) bin/image.tar $(ARCH)=bin/image

# The search system and the stand-in judge of the demo and the end-to-end tests.
demo-image:
	GOOS=linux GOARCH=$(ARCH) go build -ldflags '-s -w' -o bin/demo-image/ ./hack/demo-search ./hack/standin-judge
	go run ./hack/pack image localhost/ragauge-demo:dev bin/demo-image.tar $(ARCH)=bin/demo-image

generate: ## Regenerate deep copies, CRDs, RBAC, alert rules, the dashboard and the references.
	$(CONTROLLER_GEN) object crd:allowDangerousTypes=true paths=./api/... output:crd:dir=config/crd
	$(CONTROLLER_GEN) rbac:roleName=ragauge-operator paths='./internal/...' output:rbac:dir=config/rbac
	cp config/crd/ragauge.dev_*.yaml charts/ragauge/files/crds/
	cp config/rbac/role.yaml charts/ragauge/files/
	go run ./hack/generate
	go generate ./...
	hack/render-config

verify: ## Fail if generating, or tidying go.mod, changes or adds a file.
	@digests() { $(FILES) | while read -r file; do [[ ! -f $$file ]] || cksum "$$file"; done; }; \
	before=$$(digests); $(MAKE) --no-print-directory generate; \
	diff <(echo "$$before") <(digests) || { echo 'These files were out of date. They are regenerated now; commit them.' >&2; exit 1; }
	go mod tidy -diff

test: ## Run every test but the end-to-end ones.
	assets=$${KUBEBUILDER_ASSETS:-$$(hack/tool envtest)}; KUBEBUILDER_ASSETS=$$assets go test ./...

e2e: build image demo-image ## Run the end-to-end tests on a throw-away cluster (root on Debian 12). RUN=regexp picks some.
	VERSION=$(VERSION) hack/e2e -test.run '$(RUN)'

e2e-controllers: build image demo-image ## Follow the guides for Argo, Flagger and Flux with their real controllers, which it first builds.
	CONTROLLERS=1 VERSION=$(VERSION) hack/e2e -test.run '$(or $(RUN),^TestWith[A-Z])' -test.timeout 60m

soak: build image demo-image ## Run the long fault and scale tests on a throw-away cluster. RUN=regexp picks some.
	SOAK=1 VERSION=$(VERSION) hack/e2e -test.run '$(or $(RUN),Soak)' -test.timeout 60m

lint: ## Check the Go code, the scripts and the chart.
	go build ./...
	$(GOLANGCI_LINT) run
	$(FILES) hack .ci | xargs grep -lE '^#!.*(ba)?sh$$' | xargs shellcheck
	python=$$($(FILES) 'hack/*.py'); [[ -z $$python ]] || mypy --ignore-missing-imports $$python
	"$$(hack/tool helm)" lint --quiet --strict --kube-version 1.34.0 charts/ragauge
	for values in charts/ragauge/values.yaml charts/ragauge/ci/*.yaml; do \
	  "$$(hack/tool helm)" template ragauge charts/ragauge --kube-version 1.34.0 --values "$$values" | $(KUBE_LINTER) lint --fail-if-no-objects-found -; \
	done

bench: ## Measure speed and memory.
	hack/bench/run

demo: ## Show a run, a gate and an alert on a throw-away cluster.
	@VERSION=$(VERSION) hack/demo/run up

demo-down: ## Delete the demo's cluster.
	@hack/demo/run down

dist: ## Build a release in dist/ for PLATFORMS.
	DIST='$(DIST)' VERSION=$(VERSION) IMAGE=$(IMAGE) BUILDFLAGS='$(BUILDFLAGS)' LDFLAGS='$(LDFLAGS)' PLATFORMS='$(PLATFORMS)' hack/dist
