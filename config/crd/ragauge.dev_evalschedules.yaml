---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: evalschedules.ragauge.dev
spec:
  group: ragauge.dev
  names:
    categories:
    - ragauge
    kind: EvalSchedule
    listKind: EvalScheduleList
    plural: evalschedules
    singular: evalschedule
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .spec.runTemplate.spec.datasetRef.name
      name: Dataset
      type: string
    - jsonPath: .spec.runTemplate.spec.gateRef.name
      name: Gate
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.lastScheduleTime
      name: Last
      type: date
    - jsonPath: .status.lastVerdict
      name: Verdict
      type: string
    - jsonPath: .status.nextScheduleTime
      name: Next
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: EvalSchedule creates EvalRuns on a cron schedule, and serves
          as a template for runs on demand.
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
            description: spec is the run to repeat, and when.
            properties:
              canaryRef:
                description: canaryRef names the one Flagger Canary whose hooks may
                  start this template.
                properties:
                  name:
                    description: name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              concurrencyPolicy:
                default: Forbid
                description: 'concurrencyPolicy is Forbid (the default: the slot waits
                  for the last run), Allow or Replace.'
                enum:
                - Allow
                - Forbid
                - Replace
                type: string
              dailyBudget:
                description: dailyBudget caps the judge's spending per UTC day over
                  all runs made from this schedule or template.
                minProperties: 1
                properties:
                  maxCost:
                    description: maxCost is the cap in the currency of judge.price.
                    minimum: 0
                    type: number
                  maxTokens:
                    description: maxTokens is the cap on prompt and reply tokens together.
                    format: int64
                    minimum: 0
                    type: integer
                type: object
              failedRunsHistoryLimit:
                default: 1
                description: failedRunsHistoryLimit is how many EvalRuns that did
                  not pass to keep. Pruned runs stay in the store.
                format: int32
                minimum: 0
                type: integer
              runTemplate:
                description: runTemplate is the run to create.
                properties:
                  metadata:
                    description: metadata is copied to each scheduled run.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: annotations of the run.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: labels of the run.
                        type: object
                    type: object
                  spec:
                    description: spec says what to measure.
                    properties:
                      budget:
                        description: budget caps the judge's spending. A run that
                          reaches it stops Inconclusive, and goes on when the cap
                          is raised.
                        minProperties: 1
                        properties:
                          maxCost:
                            description: maxCost is the cap in the currency of judge.price.
                            minimum: 0
                            type: number
                          maxTokens:
                            description: maxTokens is the cap on prompt and reply
                              tokens together.
                            format: int64
                            minimum: 0
                            type: integer
                        type: object
                      datasetRef:
                        description: datasetRef names the EvalDataset. An attempt
                          keeps the snapshot that it started with.
                        properties:
                          name:
                            description: name of the object.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      deadline:
                        description: deadline is how long the run may take once admitted,
                          such as 30m. Defaults to 6h. It starts afresh when a run
                          is resumed.
                        pattern: ^([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ms|s|m)){1,4}$
                        type: string
                      gateRef:
                        description: gateRef names the QualityGate that gives the
                          verdict. With none, a run passes when at most 1% of its
                          cases failed.
                        properties:
                          name:
                            description: name of the object.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      judge:
                        description: judge is the model that reads the answers. Left
                          out, only metrics that need none are measured.
                        properties:
                          apiKeySecretRef:
                            description: apiKeySecretRef holds the key. Leave it out
                              for a server that needs none.
                            properties:
                              key:
                                description: key within the Secret.
                                maxLength: 253
                                minLength: 1
                                type: string
                              name:
                                description: name of the Secret.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          baseURL:
                            description: 'baseURL is the part before /chat/completions
                              or /predict. It has no default: a key goes only where
                              its owner said.'
                            maxLength: 2048
                            pattern: ^https?://[^@/\s]+([/?].*)?$
                            type: string
                          caBundle:
                            description: caBundle holds PEM certificates to trust
                              besides the system's.
                            maxLength: 65536
                            type: string
                          cascade:
                            description: cascade is a cheaper judge that decides what
                              it is sure of; the model above gets the rest.
                            properties:
                              apiKeySecretRef:
                                description: apiKeySecretRef holds the key. Leave
                                  it out for a server that needs none.
                                properties:
                                  key:
                                    description: key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              baseURL:
                                description: 'baseURL is the part before /chat/completions
                                  or /predict. It has no default: a key goes only
                                  where its owner said.'
                                maxLength: 2048
                                pattern: ^https?://[^@/\s]+([/?].*)?$
                                type: string
                              caBundle:
                                description: caBundle holds PEM certificates to trust
                                  besides the system's.
                                maxLength: 65536
                                type: string
                              entailmentLabel:
                                description: entailmentLabel is the label of an NLI
                                  model that means supported. Needed only where its
                                  name does not say so, as with LABEL_1.
                                maxLength: 128
                                type: string
                              extraBody:
                                description: 'extraBody is merged into each request
                                  last; null removes a field. Such as {reasoning_effort:
                                  low}.'
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              headers:
                                description: headers are added to every request. They
                                  never follow a redirect to another host.
                                items:
                                  description: Header is sent with every request.
                                  properties:
                                    name:
                                      description: name of the header, such as Authorization.
                                      maxLength: 128
                                      pattern: ^[A-Za-z0-9_.-]+$
                                      type: string
                                    prefix:
                                      description: prefix goes before the text, such
                                        as "Bearer ".
                                      maxLength: 64
                                      type: string
                                    secretKeyRef:
                                      description: secretKeyRef takes the header's
                                        text from a Secret.
                                      properties:
                                        key:
                                          description: key within the Secret.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                        name:
                                          description: name of the Secret.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                    value:
                                      description: value is the header's text. Use
                                        secretKeyRef for a credential.
                                      maxLength: 4096
                                      type: string
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-validations:
                                  - message: exactly one of the fields in [value secretKeyRef]
                                      must be set
                                    rule: (has(self.value)?1:0)+(has(self.secretKeyRef)?1:0)
                                      == 1
                                maxItems: 16
                                type: array
                                x-kubernetes-list-type: atomic
                              kind:
                                description: 'kind is Chat (the default: an OpenAI-compatible
                                  API) or NLI (the /predict API of text-embeddings-inference).'
                                enum:
                                - Chat
                                - NLI
                                type: string
                              maxOutputTokens:
                                description: maxOutputTokens caps a reply, reasoning
                                  included. Left out, it follows from what each call
                                  asks for.
                                minimum: 16
                                type: integer
                              minConfidence:
                                description: minConfidence is how sure the cheap judge
                                  must be for its verdict to stand, from 0.5 to 1.
                                  Defaults to 0.9.
                                maximum: 1
                                minimum: 0.5
                                type: number
                              minEntailment:
                                description: minEntailment is the probability from
                                  which an NLI model's statement counts as supported.
                                  Defaults to 0.2.
                                exclusiveMaximum: true
                                exclusiveMinimum: true
                                maximum: 1
                                minimum: 0
                                type: number
                              model:
                                description: model is the model's name; on Azure,
                                  the deployment's.
                                maxLength: 256
                                minLength: 1
                                type: string
                              price:
                                description: price is per million tokens. Without
                                  it a run reports tokens and no cost.
                                properties:
                                  cacheWrite:
                                    description: cacheWrite is the price of a million
                                      prompt tokens that the provider wrote to its
                                      prefix cache. Defaults to input.
                                    minimum: 0
                                    type: number
                                  cachedInput:
                                    description: cachedInput is the price of a million
                                      prompt tokens that the provider served from
                                      its prefix cache. Defaults to input.
                                    minimum: 0
                                    type: number
                                  input:
                                    description: input is the price of a million prompt
                                      tokens.
                                    minimum: 0
                                    type: number
                                  output:
                                    description: output is the price of a million
                                      reply tokens, reasoning included.
                                    minimum: 0
                                    type: number
                                required:
                                - input
                                - output
                                type: object
                              proxy:
                                description: proxy is the URL of an HTTP proxy. Left
                                  out, HTTPS_PROXY, HTTP_PROXY and NO_PROXY apply.
                                maxLength: 2048
                                pattern: ^(https?|socks5)://[^@\s]+$
                                type: string
                              seed:
                                description: seed is sent to providers that take one.
                                type: integer
                              timeout:
                                description: timeout bounds one request, its whole
                                  reply included, such as 90s. Waiting for a rate
                                  limit does not count.
                                pattern: ^([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ms|s|m)){1,4}$
                                type: string
                            required:
                            - baseURL
                            - model
                            type: object
                          concurrency:
                            description: concurrency is the most calls in flight,
                              over all workers. Defaults to 32.
                            maximum: 1024
                            minimum: 1
                            type: integer
                          entailmentLabel:
                            description: entailmentLabel is the label of an NLI model
                              that means supported. Needed only where its name does
                              not say so, as with LABEL_1.
                            maxLength: 128
                            type: string
                          extraBody:
                            description: 'extraBody is merged into each request last;
                              null removes a field. Such as {reasoning_effort: low}.'
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          headers:
                            description: headers are added to every request. They
                              never follow a redirect to another host.
                            items:
                              description: Header is sent with every request.
                              properties:
                                name:
                                  description: name of the header, such as Authorization.
                                  maxLength: 128
                                  pattern: ^[A-Za-z0-9_.-]+$
                                  type: string
                                prefix:
                                  description: prefix goes before the text, such as
                                    "Bearer ".
                                  maxLength: 64
                                  type: string
                                secretKeyRef:
                                  description: secretKeyRef takes the header's text
                                    from a Secret.
                                  properties:
                                    key:
                                      description: key within the Secret.
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                    name:
                                      description: name of the Secret.
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                                value:
                                  description: value is the header's text. Use secretKeyRef
                                    for a credential.
                                  maxLength: 4096
                                  type: string
                              required:
                              - name
                              type: object
                              x-kubernetes-validations:
                              - message: exactly one of the fields in [value secretKeyRef]
                                  must be set
                                rule: (has(self.value)?1:0)+(has(self.secretKeyRef)?1:0)
                                  == 1
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: atomic
                          kind:
                            description: 'kind is Chat (the default: an OpenAI-compatible
                              API) or NLI (the /predict API of text-embeddings-inference).'
                            enum:
                            - Chat
                            - NLI
                            type: string
                          maxCases:
                            description: maxCases judges only a random sample of this
                              size, while metrics that need no judge cover every case.
                              Meant for production logs.
                            minimum: 1
                            type: integer
                          maxOutputTokens:
                            description: maxOutputTokens caps a reply, reasoning included.
                              Left out, it follows from what each call asks for.
                            minimum: 16
                            type: integer
                          minEntailment:
                            description: minEntailment is the probability from which
                              an NLI model's statement counts as supported. Defaults
                              to 0.2.
                            exclusiveMaximum: true
                            exclusiveMinimum: true
                            maximum: 1
                            minimum: 0
                            type: number
                          model:
                            description: model is the model's name; on Azure, the
                              deployment's.
                            maxLength: 256
                            minLength: 1
                            type: string
                          price:
                            description: price is per million tokens. Without it a
                              run reports tokens and no cost.
                            properties:
                              cacheWrite:
                                description: cacheWrite is the price of a million
                                  prompt tokens that the provider wrote to its prefix
                                  cache. Defaults to input.
                                minimum: 0
                                type: number
                              cachedInput:
                                description: cachedInput is the price of a million
                                  prompt tokens that the provider served from its
                                  prefix cache. Defaults to input.
                                minimum: 0
                                type: number
                              input:
                                description: input is the price of a million prompt
                                  tokens.
                                minimum: 0
                                type: number
                              output:
                                description: output is the price of a million reply
                                  tokens, reasoning included.
                                minimum: 0
                                type: number
                            required:
                            - input
                            - output
                            type: object
                          proxy:
                            description: proxy is the URL of an HTTP proxy. Left out,
                              HTTPS_PROXY, HTTP_PROXY and NO_PROXY apply.
                            maxLength: 2048
                            pattern: ^(https?|socks5)://[^@\s]+$
                            type: string
                          repeats:
                            description: repeats judges each case this many times
                              and takes the vote, or the median of a rating. Defaults
                              to 1.
                            maximum: 15
                            minimum: 1
                            type: integer
                          requestsPerMinute:
                            description: requestsPerMinute limits calls, over all
                              workers.
                            minimum: 1
                            type: integer
                          seed:
                            description: seed is sent to providers that take one.
                            type: integer
                          timeout:
                            description: timeout bounds one request, its whole reply
                              included, such as 90s. Waiting for a rate limit does
                              not count.
                            pattern: ^([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ms|s|m)){1,4}$
                            type: string
                          tokensPerMinute:
                            description: tokensPerMinute limits tokens, over all workers.
                            minimum: 1
                            type: integer
                        required:
                        - baseURL
                        - model
                        type: object
                      metrics:
                        description: metrics to measure, such as ndcg@10 or faithfulness.
                          Defaults to what the cases and the judge allow. The gate's
                          are always added.
                        items:
                          maxLength: 48
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                      pod:
                        description: pod shapes the worker pods, on top of the chart's
                          defaults.
                        properties:
                          affinity:
                            description: affinity places the pods, as in a Pod's spec.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          annotations:
                            additionalProperties:
                              type: string
                            description: annotations are added to the pods.
                            type: object
                          imagePullSecrets:
                            description: imagePullSecrets let the pods pull Ragauge's
                              image from a private registry.
                            items:
                              description: |-
                                LocalObjectReference contains enough information to let you locate the
                                referenced object inside the same namespace.
                              properties:
                                name:
                                  default: ""
                                  description: |-
                                    Name of the referent.
                                    This field is effectively required, but due to backwards compatibility is
                                    allowed to be empty. Instances of this type with an empty value here are
                                    almost certainly wrong.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            maxItems: 8
                            type: array
                            x-kubernetes-list-type: atomic
                          labels:
                            additionalProperties:
                              type: string
                            description: labels are added to the pods.
                            type: object
                          nodeSelector:
                            additionalProperties:
                              type: string
                            description: nodeSelector limits the nodes that the pods
                              may run on.
                            type: object
                          priorityClassName:
                            description: priorityClassName of the pods.
                            maxLength: 253
                            type: string
                          resources:
                            description: 'resources of the container. They replace
                              the default: 100m of CPU and 64Mi requested, and a memory
                              limit of 512Mi (1Gi to read a dataset).'
                            properties:
                              limits:
                                description: limits are the most that the container
                                  may use.
                                properties:
                                  cpu:
                                    allOf:
                                    - pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    - pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?([KMGT]i|[mkMGT])?$
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: cpu is in cores.
                                    x-kubernetes-int-or-string: true
                                  ephemeral-storage:
                                    allOf:
                                    - pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    - pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?([KMGT]i|[mkMGT])?$
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: ephemeral-storage is in bytes. A
                                      dataset is downloaded there.
                                    x-kubernetes-int-or-string: true
                                  memory:
                                    allOf:
                                    - pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    - pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?([KMGT]i|[mkMGT])?$
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: memory is in bytes.
                                    x-kubernetes-int-or-string: true
                                type: object
                              requests:
                                description: requests are what the scheduler sets
                                  aside.
                                properties:
                                  cpu:
                                    allOf:
                                    - pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    - pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?([KMGT]i|[mkMGT])?$
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: cpu is in cores.
                                    x-kubernetes-int-or-string: true
                                  ephemeral-storage:
                                    allOf:
                                    - pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    - pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?([KMGT]i|[mkMGT])?$
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: ephemeral-storage is in bytes. A
                                      dataset is downloaded there.
                                    x-kubernetes-int-or-string: true
                                  memory:
                                    allOf:
                                    - pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    - pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?([KMGT]i|[mkMGT])?$
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: memory is in bytes.
                                    x-kubernetes-int-or-string: true
                                type: object
                            type: object
                          serviceAccountName:
                            description: serviceAccountName is the account that the
                              pods run as. It needs no rights in the cluster.
                            maxLength: 253
                            type: string
                          tolerations:
                            description: tolerations let the pods run on tainted nodes.
                            items:
                              description: |-
                                The pod this Toleration is attached to tolerates any taint that matches
                                the triple <key,value,effect> using the matching operator <operator>.
                              properties:
                                effect:
                                  description: |-
                                    Effect indicates the taint effect to match. Empty means match all taint effects.
                                    When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                                  type: string
                                key:
                                  description: |-
                                    Key is the taint key that the toleration applies to. Empty means match all taint keys.
                                    If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                                  type: string
                                operator:
                                  description: |-
                                    Operator represents a key's relationship to the value.
                                    Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                                    Exists is equivalent to wildcard for value, so that a pod can
                                    tolerate all taints of a particular category.
                                    Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                                  type: string
                                tolerationSeconds:
                                  description: |-
                                    TolerationSeconds represents the period of time the toleration (which must be
                                    of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                                    it is not set, which means tolerate the taint forever (do not evict). Zero and
                                    negative values will be treated as 0 (evict immediately) by the system.
                                  format: int64
                                  type: integer
                                value:
                                  description: |-
                                    Value is the taint value the toleration matches to.
                                    If the operator is Exists, the value should be empty, otherwise just a regular string.
                                  type: string
                              type: object
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      revision:
                        description: revision identifies the version of the system
                          under test, such as an image tag or a commit.
                        maxLength: 253
                        type: string
                      rubrics:
                        description: rubrics are metrics of your own.
                        items:
                          description: Rubric is a metric of your own. The judge rates
                            it within the two calls that a case already takes.
                          properties:
                            criteria:
                              description: criteria tells the judge what a good answer
                                does.
                              maxLength: 4096
                              minLength: 1
                              type: string
                            levels:
                              description: levels describe each rating from worst
                                to best; scores spread evenly from 0 to 1. Left out,
                                the criteria are met (1) or not (0).
                              items:
                                maxLength: 1024
                                type: string
                              maxItems: 10
                              minItems: 2
                              type: array
                              x-kubernetes-list-type: atomic
                            name:
                              description: name is the metric's name in gates and
                                reports.
                              maxLength: 48
                              pattern: ^[a-z][a-z0-9_]*$
                              type: string
                            needsPassages:
                              description: needsPassages rates the rubric in the call
                                that sees the passages, not in the one that sees the
                                reference answer.
                              type: boolean
                          required:
                          - criteria
                          - name
                          type: object
                        maxItems: 8
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      sample:
                        description: sample starts on part of the set and goes on
                          only while a rule is undecided.
                        properties:
                          max:
                            description: max caps how far the run goes on. Defaults
                              to the whole set.
                            minimum: 1
                            type: integer
                          seed:
                            description: seed fixes the order of the cases. Left out,
                              a run that watches drift draws a new order each time,
                              and any other uses 0.
                            format: int64
                            type: integer
                          size:
                            description: size is the number of cases scored before
                              the first look at the gate.
                            minimum: 1
                            type: integer
                        required:
                        - size
                        type: object
                        x-kubernetes-validations:
                        - message: sample.max is below sample.size; raise max or lower
                            size
                          rule: '!has(self.max) || self.max >= self.size'
                      scoring:
                        description: scoring sets the conventions on which tools differ.
                        properties:
                          citationBase:
                            description: 'citationBase is the number by which a bare
                              marker such as [1] names the first passage: 1 (the default),
                              or 0 as in RAGFlow.'
                            maximum: 1
                            minimum: 0
                            type: integer
                          dropQueryID:
                            description: dropQueryID removes a result whose id equals
                              the case's own, as BEIR's scorer does.
                            type: boolean
                          hallucinationTolerance:
                            description: hallucinationTolerance is 0 (the default)
                              to count every unsupported claim, or 1 to let mild summarising
                              pass.
                            maximum: 1
                            minimum: 0
                            type: integer
                          relevanceLevel:
                            description: relevanceLevel is the lowest grade that counts
                              as relevant for the yes-or-no measures. Defaults to
                              1. nDCG uses the grades themselves.
                            minimum: 1
                            type: integer
                        type: object
                      suspend:
                        description: suspend stops the pods and keeps finished cases;
                          set it back to go on.
                        type: boolean
                      target:
                        description: target is the system under test. Left out, the
                          answers recorded in the dataset are scored.
                        properties:
                          concurrency:
                            description: concurrency is the most requests in flight,
                              over all workers. Defaults to 8.
                            maximum: 1024
                            minimum: 1
                            type: integer
                          http:
                            description: http asks any endpoint that answers with
                              JSON or server-sent events.
                            properties:
                              body:
                                description: body is sent as JSON. Placeholders such
                                  as {{query}} are filled in after parsing, so text
                                  stays text.
                                x-kubernetes-preserve-unknown-fields: true
                              caBundle:
                                description: caBundle holds PEM certificates to trust
                                  besides the system's.
                                maxLength: 65536
                                type: string
                              headers:
                                description: headers are added to every request. They
                                  never follow a redirect to another host.
                                items:
                                  description: Header is sent with every request.
                                  properties:
                                    name:
                                      description: name of the header, such as Authorization.
                                      maxLength: 128
                                      pattern: ^[A-Za-z0-9_.-]+$
                                      type: string
                                    prefix:
                                      description: prefix goes before the text, such
                                        as "Bearer ".
                                      maxLength: 64
                                      type: string
                                    secretKeyRef:
                                      description: secretKeyRef takes the header's
                                        text from a Secret.
                                      properties:
                                        key:
                                          description: key within the Secret.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                        name:
                                          description: name of the Secret.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                    value:
                                      description: value is the header's text. Use
                                        secretKeyRef for a credential.
                                      maxLength: 4096
                                      type: string
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-validations:
                                  - message: exactly one of the fields in [value secretKeyRef]
                                      must be set
                                    rule: (has(self.value)?1:0)+(has(self.secretKeyRef)?1:0)
                                      == 1
                                maxItems: 16
                                type: array
                                x-kubernetes-list-type: atomic
                              method:
                                description: method defaults to POST with a body,
                                  and to GET without.
                                enum:
                                - GET
                                - POST
                                - PUT
                                type: string
                              proxy:
                                description: proxy is the URL of an HTTP proxy. Left
                                  out, HTTPS_PROXY, HTTP_PROXY and NO_PROXY apply.
                                maxLength: 2048
                                pattern: ^(https?|socks5)://[^@\s]+$
                                type: string
                              response:
                                description: response says where the reply holds each
                                  part.
                                minProperties: 1
                                properties:
                                  answer:
                                    description: answer is the text shown to the user.
                                      Leave it out for a retrieval-only endpoint.
                                    type: string
                                  contextDocs:
                                    description: contextDocs are the documents that
                                      those passages were cut from, to match against
                                      reference_docs.
                                    type: string
                                  contextIDs:
                                    description: contextIDs are the ids of those passages,
                                      where a reranker makes them differ from retrievedIDs.
                                    type: string
                                  contexts:
                                    description: contexts are the texts of the passages
                                      that reached the model.
                                    type: string
                                  error:
                                    description: 'error marks a failure inside a 200
                                      reply: the request failed if this finds anything
                                      but null, false, 0 or an empty value.'
                                    type: string
                                  inputTokens:
                                    description: inputTokens is the number of prompt
                                      tokens that the system used.
                                    type: string
                                  outputTokens:
                                    description: outputTokens is the number of reply
                                      tokens that the system used.
                                    type: string
                                  retrievedIDs:
                                    description: retrievedIDs are the ids of the search
                                      results, best first.
                                    type: string
                                  retrievedScores:
                                    description: retrievedScores are the scores of
                                      the search results.
                                    type: string
                                  revision:
                                    description: revision is the revision that answered.
                                      Replies from another than the run's are discarded
                                      and asked again.
                                    type: string
                                  rewrittenQuery:
                                    description: rewrittenQuery is the question as
                                      the system searched for it.
                                    type: string
                                  toolCalls:
                                    description: toolCalls are the tools that the
                                      system called.
                                    type: string
                                type: object
                              stream:
                                description: stream says how to read a reply of server-sent
                                  events; {} takes the defaults. It also adds first-token
                                  time to the default metrics.
                                properties:
                                  end:
                                    description: end marks the last event by a JSONPath
                                      that finds anything but null, false, 0 or an
                                      empty value in it, such as $.done.
                                    maxLength: 1024
                                    type: string
                                  endEvent:
                                    description: endEvent names the last event, such
                                      as message_end. A stream that stops before it
                                      is a failure, not a short answer.
                                    maxLength: 128
                                    type: string
                                  replaceEvent:
                                    description: replaceEvent names an event whose
                                      text takes the place of the answer so far, such
                                      as message_replace.
                                    maxLength: 128
                                    type: string
                                  text:
                                    description: 'text is Increments (the default:
                                      each event adds to the answer) or Whole (each
                                      event holds all of it so far).'
                                    enum:
                                    - Increments
                                    - Whole
                                    type: string
                                type: object
                              timeout:
                                description: timeout bounds one request, its whole
                                  reply included, such as 90s. Waiting for a rate
                                  limit does not count.
                                pattern: ^([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ms|s|m)){1,4}$
                                type: string
                              url:
                                description: url of the endpoint. Placeholders such
                                  as {{query}} may stand in its path and query.
                                maxLength: 2048
                                pattern: ^https?://[^@/{\s]+([/?].*)?$
                                type: string
                            required:
                            - response
                            - url
                            type: object
                          info:
                            description: 'info describes the system, such as {model:
                              some-model, index: kb-0107}. It is kept in the provenance.'
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          openai:
                            description: openai asks an OpenAI-compatible chat endpoint.
                            properties:
                              apiKeySecretRef:
                                description: apiKeySecretRef holds the bearer key.
                                properties:
                                  key:
                                    description: key within the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: name of the Secret.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              baseURL:
                                description: baseURL is the part before /chat/completions.
                                maxLength: 2048
                                pattern: ^https?://[^@/\s]+([/?].*)?$
                                type: string
                              caBundle:
                                description: caBundle holds PEM certificates to trust
                                  besides the system's.
                                maxLength: 65536
                                type: string
                              extraBody:
                                description: 'extraBody is merged into each request,
                                  such as {temperature: 0.2}.'
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              headers:
                                description: headers are added to every request. They
                                  never follow a redirect to another host.
                                items:
                                  description: Header is sent with every request.
                                  properties:
                                    name:
                                      description: name of the header, such as Authorization.
                                      maxLength: 128
                                      pattern: ^[A-Za-z0-9_.-]+$
                                      type: string
                                    prefix:
                                      description: prefix goes before the text, such
                                        as "Bearer ".
                                      maxLength: 64
                                      type: string
                                    secretKeyRef:
                                      description: secretKeyRef takes the header's
                                        text from a Secret.
                                      properties:
                                        key:
                                          description: key within the Secret.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                        name:
                                          description: name of the Secret.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                    value:
                                      description: value is the header's text. Use
                                        secretKeyRef for a credential.
                                      maxLength: 4096
                                      type: string
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-validations:
                                  - message: exactly one of the fields in [value secretKeyRef]
                                      must be set
                                    rule: (has(self.value)?1:0)+(has(self.secretKeyRef)?1:0)
                                      == 1
                                maxItems: 16
                                type: array
                                x-kubernetes-list-type: atomic
                              model:
                                description: model is sent with each request.
                                maxLength: 256
                                minLength: 1
                                type: string
                              proxy:
                                description: proxy is the URL of an HTTP proxy. Left
                                  out, HTTPS_PROXY, HTTP_PROXY and NO_PROXY apply.
                                maxLength: 2048
                                pattern: ^(https?|socks5)://[^@\s]+$
                                type: string
                              response:
                                description: response says where the reply holds what
                                  the chat API has no place for, such as passages.
                                minProperties: 1
                                properties:
                                  answer:
                                    description: answer is the text shown to the user.
                                      Leave it out for a retrieval-only endpoint.
                                    type: string
                                  contextDocs:
                                    description: contextDocs are the documents that
                                      those passages were cut from, to match against
                                      reference_docs.
                                    type: string
                                  contextIDs:
                                    description: contextIDs are the ids of those passages,
                                      where a reranker makes them differ from retrievedIDs.
                                    type: string
                                  contexts:
                                    description: contexts are the texts of the passages
                                      that reached the model.
                                    type: string
                                  error:
                                    description: 'error marks a failure inside a 200
                                      reply: the request failed if this finds anything
                                      but null, false, 0 or an empty value.'
                                    type: string
                                  inputTokens:
                                    description: inputTokens is the number of prompt
                                      tokens that the system used.
                                    type: string
                                  outputTokens:
                                    description: outputTokens is the number of reply
                                      tokens that the system used.
                                    type: string
                                  retrievedIDs:
                                    description: retrievedIDs are the ids of the search
                                      results, best first.
                                    type: string
                                  retrievedScores:
                                    description: retrievedScores are the scores of
                                      the search results.
                                    type: string
                                  revision:
                                    description: revision is the revision that answered.
                                      Replies from another than the run's are discarded
                                      and asked again.
                                    type: string
                                  rewrittenQuery:
                                    description: rewrittenQuery is the question as
                                      the system searched for it.
                                    type: string
                                  toolCalls:
                                    description: toolCalls are the tools that the
                                      system called.
                                    type: string
                                type: object
                              stream:
                                description: stream asks for server-sent events, which
                                  also measures the time to the first token.
                                type: boolean
                              systemPrompt:
                                description: systemPrompt is sent before the conversation.
                                maxLength: 32768
                                type: string
                              timeout:
                                description: timeout bounds one request, its whole
                                  reply included, such as 90s. Waiting for a rate
                                  limit does not count.
                                pattern: ^([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ms|s|m)){1,4}$
                                type: string
                            required:
                            - baseURL
                            - model
                            type: object
                          price:
                            description: price turns the tokens that the system reports
                              into cost_per_query.
                            properties:
                              cacheWrite:
                                description: cacheWrite is the price of a million
                                  prompt tokens that the provider wrote to its prefix
                                  cache. Defaults to input.
                                minimum: 0
                                type: number
                              cachedInput:
                                description: cachedInput is the price of a million
                                  prompt tokens that the provider served from its
                                  prefix cache. Defaults to input.
                                minimum: 0
                                type: number
                              input:
                                description: input is the price of a million prompt
                                  tokens.
                                minimum: 0
                                type: number
                              output:
                                description: output is the price of a million reply
                                  tokens, reasoning included.
                                minimum: 0
                                type: number
                            required:
                            - input
                            - output
                            type: object
                          repeats:
                            description: repeats asks each question this many times
                              and takes each metric's median, for systems that sample.
                              error_rate is the share that failed. Defaults to 1.
                            maximum: 15
                            minimum: 1
                            type: integer
                          replay:
                            description: replay scores the answers of an earlier run
                              again, without calling the system.
                            properties:
                              run:
                                description: run is the name of an earlier run in
                                  the same namespace or store.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - run
                            type: object
                          workloadRef:
                            description: workloadRef names the Deployment that answers.
                              The run takes its revision, waits for its rollout, and
                              runs again when it changes.
                            properties:
                              name:
                                description: name of the object.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: at most one of the fields in [http openai replay]
                            may be set
                          rule: (has(self.http)?1:0)+(has(self.openai)?1:0)+(has(self.replay)?1:0)
                            <= 1
                      window:
                        description: window keeps only the cases whose created_at
                          lies within this long before the run, such as 24h. Meant
                          for production logs.
                        pattern: ^([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(ms|s|m)){1,4}$
                        type: string
                      workers:
                        description: workers is the number of pods. Scores do not
                          depend on it. Defaults to 1.
                        format: int32
                        maximum: 64
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: a template needs datasetRef
                      rule: has(self.datasetRef)
                    - message: budget.maxCost needs judge.price (and the cascade's);
                        set it, or use budget.maxTokens
                      rule: '!has(self.budget) || !has(self.budget.maxCost) || (has(self.judge)
                        && has(self.judge.price) && (!has(self.judge.cascade) || has(self.judge.cascade.price)))'
                    - message: rubrics need a judge
                      rule: '!has(self.rubrics) || has(self.judge)'
                required:
                - spec
                type: object
              schedule:
                description: schedule is five cron fields, or a descriptor such as
                  @daily. Left out, this is a template that runs only on demand.
                maxLength: 128
                type: string
                x-kubernetes-validations:
                - message: put the zone in timeZone, not in schedule
                  rule: '!self.contains(''TZ='')'
              startingDeadlineSeconds:
                description: startingDeadlineSeconds skips a slot that could not start
                  within this time.
                format: int64
                minimum: 1
                type: integer
              successfulRunsHistoryLimit:
                default: 3
                description: successfulRunsHistoryLimit is how many passed EvalRuns
                  to keep. Pruned runs stay in the store.
                format: int32
                minimum: 0
                type: integer
              suspend:
                description: suspend stops new slots from starting. Runs that have
                  started go on.
                type: boolean
              timeZone:
                description: timeZone is an IANA name such as Europe/Berlin. Defaults
                  to UTC. A daily slot runs exactly once on the days that the clocks
                  change.
                maxLength: 64
                type: string
            required:
            - runTemplate
            type: object
            x-kubernetes-validations:
            - message: dailyBudget.maxCost needs runTemplate.spec.judge.price (and
                the cascade's); set it, or use dailyBudget.maxTokens
              rule: '!has(self.dailyBudget) || !has(self.dailyBudget.maxCost) || (has(self.runTemplate.spec.judge)
                && has(self.runTemplate.spec.judge.price) && (!has(self.runTemplate.spec.judge.cascade)
                || has(self.runTemplate.spec.judge.cascade.price)))'
          status:
            default:
              observedGeneration: -1
            description: status says what ran and what comes next.
            properties:
              active:
                description: active names the scheduled runs that have not ended.
                items:
                  type: string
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
              lastError:
                description: lastError is set while that run ended in Error, as for
                  want of its dataset or gate.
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
              lastRun:
                description: lastRun names the latest scheduled run that ended.
                type: string
              lastScheduleTime:
                description: lastScheduleTime is the latest slot that started.
                format: date-time
                type: string
              lastVerdict:
                description: lastVerdict is that run's verdict.
                enum:
                - Passed
                - Failed
                - Inconclusive
                type: string
              nextScheduleTime:
                description: nextScheduleTime is the coming slot.
                format: date-time
                type: string
              observedGeneration:
                description: observedGeneration is the generation that the conditions
                  describe; -1 until the operator has seen the object.
                format: int64
                type: integer
              spent:
                description: spent is what runs from this schedule or template spent
                  on the latest UTC day that any ran.
                properties:
                  cost:
                    description: cost is 0 without judge.price.
                    type: number
                  day:
                    description: day, such as 2027-01-02.
                    type: string
                  tokens:
                    description: tokens counts prompt and reply tokens.
                    format: int64
                    type: integer
                required:
                - cost
                - day
                - tokens
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
