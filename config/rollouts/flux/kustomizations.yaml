# Both read one source, so production waits until staging is ready at the same commit.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: search-staging
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./search/staging
  interval: 10m
  retryInterval: 1m # how soon a run that failed, and passes when run again, is seen
  prune: true
  timeout: 45m # covers the rollout and the run
  healthChecks:
  - {apiVersion: apps/v1, kind: Deployment, name: search, namespace: staging}
  - {apiVersion: ragauge.dev/v1alpha1, kind: EvalRun, name: search, namespace: staging}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: search-production
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./search/production
  interval: 10m
  prune: true
  dependsOn:
  - name: search-staging
