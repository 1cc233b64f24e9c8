---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: qualitygates.ragauge.dev
spec:
  group: ragauge.dev
  names:
    categories:
    - ragauge
    kind: QualityGate
    listKind: QualityGateList
    plural: qualitygates
    singular: qualitygate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Passing")].status
      name: Passing
      type: string
    - jsonPath: .status.conditions[?(@.type=="Drifting")].status
      name: Drifting
      type: string
    - jsonPath: .status.latest.run
      name: Last run
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.latest.message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: QualityGate holds the rules that give runs their verdict, and
          watches scheduled runs for drift.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec holds the rules.
            properties:
              alertLabels:
                additionalProperties:
                  type: string
                description: 'alertLabels are added to every alert of this gate, such
                  as {team: search}.'
                maxProperties: 8
                type: object
                x-kubernetes-validations:
                - message: a label name starts with a letter and holds only letters,
                    digits and _
                  rule: self.all(k, k.matches('^[a-zA-Z][a-zA-Z0-9_]*$'))
                - message: alertname, severity, namespace, gate, schedule, alert,
                    description, job, instance and pod are set by Ragauge or Prometheus;
                    choose another name
                  rule: self.all(k, !(k in ['alertname', 'severity', 'namespace',
                    'gate', 'schedule', 'alert', 'description', 'job', 'instance',
                    'pod']))
              baseline:
                description: baseline pins the run that maxDrop and maxRise compare
                  with.
                properties:
                  run:
                    description: run is the name of a completed run. It becomes the
                      baseline for its dataset, and for its schedule's drift.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - run
                type: object
              comparison:
                description: 'comparison is Paired (the default: case by case) or
                  Unpaired, for production logs whose questions differ from run to
                  run.'
                enum:
                - Paired
                - Unpaired
                type: string
              datasets:
                description: datasets names the EvalDatasets that the gate accepts.
                  Left out, it accepts any.
                items:
                  maxLength: 253
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: set
              drift:
                description: drift watches the runs of each EvalSchedule that names
                  this gate.
                properties:
                  rules:
                    description: rules compare each scheduled run with the schedule's
                      baseline. Recovery needs a change under half of the threshold.
                    items:
                      description: 'Rule bounds one metric, or its change from the
                        baseline. Thresholds are in the metric''s own unit: 0.03 is
                        three points.'
                      properties:
                        category:
                          description: category limits the rule to the cases of one
                            category. A sample is topped up to serve it.
                          maxLength: 128
                          type: string
                        max:
                          description: max is the highest value that passes.
                          type: number
                        maxDrop:
                          description: maxDrop is how far the value may fall below
                            the baseline's. A larger drop is Failed, or Inconclusive
                            if chance could explain it.
                          minimum: 0
                          type: number
                        maxRise:
                          description: maxRise is how far the value may climb above
                            the baseline's, for metrics where lower is better.
                          minimum: 0
                          type: number
                        metric:
                          description: metric, such as hit@5 or faithfulness.
                          maxLength: 48
                          minLength: 1
                          type: string
                        min:
                          description: min is the lowest value that passes.
                          type: number
                        warnOnly:
                          description: warnOnly reports a broken rule without changing
                            the verdict.
                          type: boolean
                      required:
                      - metric
                      type: object
                      x-kubernetes-validations:
                      - message: a rule needs min, max, maxDrop or maxRise
                        rule: has(self.min) || has(self.max) || has(self.maxDrop)
                          || has(self.maxRise)
                      - message: min exceeds max, so the rule can never hold
                        rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                    maxItems: 8
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: drift rules take maxDrop or maxRise; put min and max
                        in spec.rules
                      rule: self.all(r, !has(r.min) && !has(r.max))
                  staleAfter:
                    description: staleAfter raises an alert when a schedule has had
                      no conclusive run for this long, such as 36h.
                    pattern: ^([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ms|s|m)){1,4}$
                    type: string
                required:
                - rules
                type: object
              minCases:
                description: |-
                  minCases is the fewest scored cases on which the gate passes a run. Defaults to 100, or 20 for a Smoke dataset.
                  Whatever it is, each rule needs 20 scored cases of its own.
                minimum: 1
                type: integer
              rules:
                description: |-
                  rules must all hold. Two more apply unless a rule here, with no category, sets a max for their metric:
                  error_rate at most 0.01 and, with a judge, no_answer_rate at most 0.20.
                items:
                  description: 'Rule bounds one metric, or its change from the baseline.
                    Thresholds are in the metric''s own unit: 0.03 is three points.'
                  properties:
                    category:
                      description: category limits the rule to the cases of one category.
                        A sample is topped up to serve it.
                      maxLength: 128
                      type: string
                    max:
                      description: max is the highest value that passes.
                      type: number
                    maxDrop:
                      description: maxDrop is how far the value may fall below the
                        baseline's. A larger drop is Failed, or Inconclusive if chance
                        could explain it.
                      minimum: 0
                      type: number
                    maxRise:
                      description: maxRise is how far the value may climb above the
                        baseline's, for metrics where lower is better.
                      minimum: 0
                      type: number
                    metric:
                      description: metric, such as hit@5 or faithfulness.
                      maxLength: 48
                      minLength: 1
                      type: string
                    min:
                      description: min is the lowest value that passes.
                      type: number
                    warnOnly:
                      description: warnOnly reports a broken rule without changing
                        the verdict.
                      type: boolean
                  required:
                  - metric
                  type: object
                  x-kubernetes-validations:
                  - message: a rule needs min, max, maxDrop or maxRise
                    rule: has(self.min) || has(self.max) || has(self.maxDrop) || has(self.maxRise)
                  - message: min exceeds max, so the rule can never hold
                    rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                maxItems: 24
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
            type: object
            x-kubernetes-validations:
            - message: a gate needs rules, drift, or both
              rule: has(self.rules) || has(self.drift)
          status:
            default:
              observedGeneration: -1
            description: status says how the system stands.
            properties:
              baselines:
                description: baselines lists the runs that others are compared with.
                  A baseline listed here and missing from the store is BaselineLost.
                items:
                  description: 'BaselineStatus is one baseline: for the rules on a
                    dataset, or for the drift of a schedule.'
                  properties:
                    dataset:
                      description: dataset is set on a baseline for the gate's rules.
                      type: string
                    reason:
                      description: reason says why it was set.
                      type: string
                    run:
                      description: run names the baseline run.
                      type: string
                    schedule:
                      description: schedule is set on a baseline for drift.
                      type: string
                    setAt:
                      description: setAt is when it was set.
                      format: date-time
                      type: string
                  required:
                  - run
                  - setAt
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: conditions say how things stand. Reconciling and Stalled
                  appear only while they are true.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              latest:
                description: latest is the run that ended last, scheduled or not.
                properties:
                  changed:
                    description: 'changed says what else differs from the baseline:
                      revision, dataset or judge.'
                    type: string
                  judgeDrifting:
                    description: judgeDrifting is true when the run found that the
                      judge scores the baseline's answers differently than before.
                    type: boolean
                  message:
                    description: message says why.
                    type: string
                  reason:
                    description: reason for the verdict.
                    type: string
                  revision:
                    description: revision that was measured.
                    type: string
                  run:
                    description: run is its name.
                    type: string
                  time:
                    description: time is when it ended.
                    format: date-time
                    type: string
                  topCause:
                    description: topCause is the cause to look at first.
                    properties:
                      cases:
                        description: cases counts the bad cases with this cause.
                        type: integer
                      cause:
                        description: cause, such as "not retrieved".
                        type: string
                      evidence:
                        description: evidence says how the cases point to it, for
                          the cause behind a verdict.
                        type: string
                      layer:
                        description: layer of the system that the cause lies in.
                        type: string
                    required:
                    - cases
                    - cause
                    - layer
                    type: object
                  verdict:
                    description: verdict of the run.
                    enum:
                    - Passed
                    - Failed
                    - Inconclusive
                    type: string
                required:
                - run
                - time
                - verdict
                type: object
              observedGeneration:
                description: observedGeneration is the generation that the conditions
                  describe; -1 until the operator has seen the object.
                format: int64
                type: integer
              schedules:
                description: schedules says how each schedule's own runs stand.
                items:
                  description: ScheduleState is how one schedule's own runs stand.
                    Only conclusive runs move drift, metrics and rules.
                  properties:
                    conclusive:
                      description: conclusive is the schedule's last conclusive run;
                        staleness counts from its time.
                      properties:
                        changed:
                          description: 'changed says what else differs from the baseline:
                            revision, dataset or judge.'
                          type: string
                        judgeDrifting:
                          description: judgeDrifting is true when the run found that
                            the judge scores the baseline's answers differently than
                            before.
                          type: boolean
                        message:
                          description: message says why.
                          type: string
                        reason:
                          description: reason for the verdict.
                          type: string
                        revision:
                          description: revision that was measured.
                          type: string
                        run:
                          description: run is its name.
                          type: string
                        time:
                          description: time is when it ended.
                          format: date-time
                          type: string
                        topCause:
                          description: topCause is the cause to look at first.
                          properties:
                            cases:
                              description: cases counts the bad cases with this cause.
                              type: integer
                            cause:
                              description: cause, such as "not retrieved".
                              type: string
                            evidence:
                              description: evidence says how the cases point to it,
                                for the cause behind a verdict.
                              type: string
                            layer:
                              description: layer of the system that the cause lies
                                in.
                              type: string
                          required:
                          - cases
                          - cause
                          - layer
                          type: object
                        verdict:
                          description: verdict of the run.
                          enum:
                          - Passed
                          - Failed
                          - Inconclusive
                          type: string
                      required:
                      - run
                      - time
                      - verdict
                      type: object
                    drift:
                      description: drift appears when the gate has drift rules.
                      enum:
                      - Learning
                      - Stable
                      - Unconfirmed
                      - Drifting
                      type: string
                    judgeDrifting:
                      description: judgeDrifting is true while the judge scores the
                        baseline's answers differently than before.
                      type: boolean
                    latest:
                      description: latest is the schedule's run that ended last, conclusive
                        or not.
                      properties:
                        changed:
                          description: 'changed says what else differs from the baseline:
                            revision, dataset or judge.'
                          type: string
                        judgeDrifting:
                          description: judgeDrifting is true when the run found that
                            the judge scores the baseline's answers differently than
                            before.
                          type: boolean
                        message:
                          description: message says why.
                          type: string
                        reason:
                          description: reason for the verdict.
                          type: string
                        revision:
                          description: revision that was measured.
                          type: string
                        run:
                          description: run is its name.
                          type: string
                        time:
                          description: time is when it ended.
                          format: date-time
                          type: string
                        topCause:
                          description: topCause is the cause to look at first.
                          properties:
                            cases:
                              description: cases counts the bad cases with this cause.
                              type: integer
                            cause:
                              description: cause, such as "not retrieved".
                              type: string
                            evidence:
                              description: evidence says how the cases point to it,
                                for the cause behind a verdict.
                              type: string
                            layer:
                              description: layer of the system that the cause lies
                                in.
                              type: string
                          required:
                          - cases
                          - cause
                          - layer
                          type: object
                        verdict:
                          description: verdict of the run.
                          enum:
                          - Passed
                          - Failed
                          - Inconclusive
                          type: string
                      required:
                      - run
                      - time
                      - verdict
                      type: object
                    message:
                      description: message says which metric moved, from what to what.
                      type: string
                    metrics:
                      description: metrics are those of the last conclusive run.
                      items:
                        description: MetricResult is one metric over a run's cases.
                        properties:
                          baseline:
                            description: |-
                              baseline is the baseline's value on the cases that both runs scored or, where too few pair, on all of its own.
                              It is absent when the baseline did not measure the metric alike.
                            type: number
                          cases:
                            description: cases counts the cases that were scored.
                            type: integer
                          change:
                            description: change is how far the value has moved on
                              the cases that pair.
                            properties:
                              high:
                                description: high is the upper end.
                                type: number
                              low:
                                description: low is the lower end.
                                type: number
                              value:
                                description: value is the estimate.
                                type: number
                            required:
                            - high
                            - low
                            - value
                            type: object
                          failed:
                            description: failed counts the cases on which the judge
                              or the target failed.
                            type: integer
                          high:
                            description: high is the upper end of the 95% interval.
                            type: number
                          low:
                            description: low is the lower end of the 95% interval.
                            type: number
                          name:
                            description: name of the metric.
                            type: string
                          notApplicable:
                            description: notApplicable counts the cases that lack
                              this metric's inputs.
                            type: integer
                          value:
                            description: value is absent when no case was scored.
                            type: number
                        required:
                        - cases
                        - name
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    rules:
                      description: rules are those of the last conclusive run.
                      items:
                        description: RuleResult is how one rule came out.
                        properties:
                          baseline:
                            description: baseline is the baseline's value over the
                              same cases.
                            type: number
                          cases:
                            description: cases counts the scored cases behind the
                              value.
                            type: integer
                          category:
                            description: category limits the rule to the cases of
                              one category. A sample is topped up to serve it.
                            maxLength: 128
                            type: string
                          change:
                            description: change is the difference from the baseline.
                            properties:
                              high:
                                description: high is the upper end.
                                type: number
                              low:
                                description: low is the lower end.
                                type: number
                              value:
                                description: value is the estimate.
                                type: number
                            required:
                            - high
                            - low
                            - value
                            type: object
                          detectable:
                            description: detectable is the smallest change that this
                              set can tell from noise.
                            type: number
                          drift:
                            description: drift is true for a drift rule.
                            type: boolean
                          max:
                            description: max is the highest value that passes.
                            type: number
                          maxDrop:
                            description: maxDrop is how far the value may fall below
                              the baseline's. A larger drop is Failed, or Inconclusive
                              if chance could explain it.
                            minimum: 0
                            type: number
                          maxRise:
                            description: maxRise is how far the value may climb above
                              the baseline's, for metrics where lower is better.
                            minimum: 0
                            type: number
                          message:
                            description: message says why.
                            type: string
                          metric:
                            description: metric, such as hit@5 or faithfulness.
                            maxLength: 48
                            minLength: 1
                            type: string
                          min:
                            description: min is the lowest value that passes.
                            type: number
                          value:
                            description: value is the metric over the rule's cases.
                            type: number
                          verdict:
                            description: verdict of this rule alone.
                            enum:
                            - Passed
                            - Failed
                            - Inconclusive
                            type: string
                          warnOnly:
                            description: warnOnly reports a broken rule without changing
                              the verdict.
                            type: boolean
                          worse:
                            description: worse lists the ids of up to 5 cases that
                              got worse, or did worst. It is empty for a blind set.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - metric
                        - verdict
                        type: object
                        x-kubernetes-validations:
                        - message: a rule needs min, max, maxDrop or maxRise
                          rule: has(self.min) || has(self.max) || has(self.maxDrop)
                            || has(self.maxRise)
                        - message: min exceeds max, so the rule can never hold
                          rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                      type: array
                      x-kubernetes-list-type: atomic
                    schedule:
                      description: schedule is the EvalSchedule's name.
                      type: string
                    since:
                      description: since is when drift took this state.
                      format: date-time
                      type: string
                  required:
                  - schedule
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              usage:
                description: usage adds up all the gate's runs.
                properties:
                  cachedCalls:
                    description: cachedCalls counts the replies taken from the store,
                      which cost nothing.
                    format: int64
                    type: integer
                  cost:
                    description: cost is absent without judge.price.
                    type: number
                  inputTokens:
                    description: inputTokens counts the prompt tokens sent.
                    format: int64
                    type: integer
                  judgeCalls:
                    description: judgeCalls counts the requests sent.
                    format: int64
                    type: integer
                  outputTokens:
                    description: outputTokens counts the reply tokens, reasoning included.
                    format: int64
                    type: integer
                  savedCost:
                    description: savedCost is what the cached calls cost when they
                      were first made.
                    type: number
                  savedTokens:
                    description: savedTokens is what the cached calls used when they
                      were first made.
                    format: int64
                    type: integer
                  unmeteredCalls:
                    description: unmeteredCalls counts the calls whose tokens are
                      estimates, because the provider reported none or the reply was
                      lost.
                    format: int64
                    type: integer
                required:
                - cachedCalls
                - inputTokens
                - judgeCalls
                - outputTokens
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
