apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: chartreleases.keelson.dev
spec:
  group: keelson.dev
  scope: Namespaced
  names:
    kind: ChartRelease
    listKind: ChartReleaseList
    plural: chartreleases
    singular: chartrelease
    shortNames: [chr]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Chart, type: string, jsonPath: .status.chart.name}
        - {name: Version, type: string, jsonPath: .status.chart.version}
        - {name: Revision, type: integer, jsonPath: .status.revision}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Healthy, type: string, jsonPath: '.status.conditions[?(@.type=="Healthy")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Suspended, type: boolean, priority: 1, jsonPath: .spec.suspend}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          description: A Helm chart that Keelson installs and keeps installed, CRDs first.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: metadata.name goes into labels, so it can have at most 63 characters
            - rule: has(self.spec.releaseName) || size(self.metadata.name) <= 53
              message: a Helm release's name can have at most 53 characters; set spec.releaseName
          properties:
            apiVersion:
              description: keelson.dev/v1alpha1
              type: string
            kind:
              description: ChartRelease
              type: string
            metadata:
              type: object
            spec:
              description: The chart, its values, and how Keelson treats it.
              type: object
              required: [chart]
              x-kubernetes-validations:
                - rule: >-
                    has(self.releaseName) == has(oldSelf.releaseName) &&
                    (!has(self.releaseName) || self.releaseName == oldSelf.releaseName)
                  message: releaseName is immutable
                - rule: >-
                    has(self.targetNamespace) == has(oldSelf.targetNamespace) &&
                    (!has(self.targetNamespace) || self.targetNamespace == oldSelf.targetNamespace)
                  message: targetNamespace is immutable
                - rule: >-
                    has(self.storageNamespace) == has(oldSelf.storageNamespace) &&
                    (!has(self.storageNamespace) || self.storageNamespace == oldSelf.storageNamespace)
                  message: storageNamespace is immutable
                - rule: >-
                    has(self.kubeConfig) == has(oldSelf.kubeConfig) &&
                    (!has(self.kubeConfig) || self.kubeConfig == oldSelf.kubeConfig)
                  message: kubeConfig is immutable
                - rule: >-
                    !has(self.step) || self.step != 'Minor' ||
                    (has(self.chart.repository) &&
                    (!has(self.chart.repository.digest) || self.chart.repository.digest == ''))
                  message: "step: Minor needs chart.repository, without a digest"
              properties:
                chart:
                  description: Where the chart is. Exactly one of configMap, repository and sourceRef.
                  type: object
                  x-kubernetes-validations:
                    - rule: "[has(self.configMap), has(self.repository), has(self.sourceRef)].exists_one(set, set)"
                      message: set exactly one of configMap, repository and sourceRef
                  properties:
                    configMap:
                      description: >-
                        A ConfigMap of this namespace with one key that ends in .tgz, or one that
                        `keelson pack` made. Editing it upgrades the release.
                      type: object
                      required: [name]
                      properties:
                        name:
                          description: The ConfigMap's name.
                          type: string
                          maxLength: 253
                          pattern: &name '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                    repository:
                      description: >-
                        A Helm repository or an OCI registry, which is asked again at each interval.
                        A release that acts as a service account may fetch only from the operator's
                        --allowed-repositories.
                      type: object
                      required: [url, name]
                      x-kubernetes-validations:
                        - rule: "!has(self.plainHTTP) || !self.plainHTTP || self.url.startsWith('oci://')"
                          message: plainHTTP is for oci:// URLs; write http:// for a Helm repository
                      properties:
                        url:
                          description: >-
                            The http:// or https:// folder that holds index.yaml, or oci://HOST/PATH
                            as given to `helm push`, without the chart's name.
                          type: string
                          maxLength: 1024
                          x-kubernetes-validations:
                            - rule: >-
                                self.matches('^https?://[^/?#@[:space:]]+([/?][^#[:cntrl:]]*)?$') ||
                                self.matches('^oci://[^/?#@[:space:]]+(/[^?#[:space:]]*)?$')
                              message: >-
                                must be http://, https:// or oci://, a host and perhaps a path, with
                                no query for oci://; a login belongs in secretRef
                        name:
                          description: The chart's name in the repository.
                          type: string
                          maxLength: 253
                          pattern: '^[A-Za-z0-9][-A-Za-z0-9._]*$'
                        version:
                          description: >-
                            A version, or a semver range such as 1.2.x, of which the highest is
                            taken; by default the highest of the deployed major that is no
                            pre-release. For a registry, any tag too.
                          type: string
                          maxLength: 256
                        digest:
                          description: >-
                            Install only this content. It is the archive's digest, or for a registry
                            the manifest's, which `helm push` prints.
                          type: string
                          pattern: ^(sha256:[0-9a-f]{64})?$
                        secretRef:
                          description: >-
                            A Secret of this namespace, which is watched. It holds any of username
                            and password, .dockerconfigjson, ca.crt, and tls.crt and tls.key.
                          type: object
                          required: [name]
                          properties:
                            name:
                              description: The Secret's name.
                              type: string
                              maxLength: 253
                              pattern: *name
                        verify:
                          description: Install only a chart whose manifest cosign has signed with one of these keys.
                          type: object
                          required: [secretRef]
                          properties:
                            secretRef:
                              description: >-
                                A Secret of this namespace. It holds public keys in PEM, each under
                                a key that ends in .pub.
                              type: object
                              required: [name]
                              properties:
                                name:
                                  description: The Secret's name.
                                  type: string
                                  maxLength: 253
                                  pattern: *name
                        plainHTTP:
                          description: >-
                            Speak to the registry without TLS. On loopback that is so anyway, unless
                            the Secret has ca.crt.
                          type: boolean
                    sourceRef:
                      description: >-
                        A source of Flux, which is watched, and whose artifact is the chart. A
                        release that acts as a service account needs the right to get it, and the
                        artifact's URL has to be in the operator's --allowed-repositories.
                      type: object
                      required: [kind, name]
                      properties:
                        kind:
                          description: The source's kind, of the group source.toolkit.fluxcd.io.
                          type: string
                          enum: [OCIRepository, HelmChart, ExternalArtifact]
                        name:
                          description: The source's name.
                          type: string
                          maxLength: 253
                          pattern: *name
                        namespace:
                          description: The source's namespace; by default this resource's.
                          type: string
                          maxLength: 63
                          pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'
                releaseName:
                  description: The Helm release's name; by default this resource's. Immutable.
                  type: string
                  maxLength: 53
                  pattern: *name
                targetNamespace:
                  description: >-
                    Where the release's objects go; by default this resource's namespace. Immutable.
                  type: string
                  maxLength: 63
                  pattern: &namespace '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'
                storageNamespace:
                  description: Where the release's Helm records go; by default the target namespace. Immutable.
                  type: string
                  maxLength: 63
                  pattern: *namespace
                createNamespace:
                  description: Create the target namespace if it is missing. Uninstalling leaves it.
                  type: boolean
                  default: false
                valuesFrom:
                  description: >-
                    Values from ConfigMaps and Secrets of this namespace, which are watched. Later
                    entries win, then valuesYAML, then values.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    required: [kind, name]
                    properties:
                      kind:
                        description: ConfigMap or Secret.
                        type: string
                        enum: [ConfigMap, Secret]
                      name:
                        description: The object's name.
                        type: string
                        maxLength: 253
                        pattern: *name
                      key:
                        description: The key to read.
                        type: string
                        default: values.yaml
                        maxLength: 253
                      targetPath:
                        description: >-
                          If set, the key's content is not a values file but one string, and goes at
                          this dotted path. Write \. for a dot in a key. A path with a list index, such
                          as sinks[0].token, is set last, in the list that the other values give.
                        type: string
                        maxLength: 250
                        pattern: '^(([^.\\\[\]]|\\.)+(\[[0-9]{1,4}\])*(\.([^.\\\[\]]|\\.)+(\[[0-9]{1,4}\])*)*)?$'
                      setAs:
                        description: >-
                          Sets targetPath as Flux does, so that it wins over valuesYAML and values.
                          Typed reads the text as helm --set does, or as a string if it is in
                          quotes. Literal takes it as it is.
                        type: string
                        enum: [Typed, Literal]
                      optional:
                        description: Go on without it if the object or the key is missing.
                        type: boolean
                        default: false
                valuesYAML:
                  description: A values file as text. It keeps the nulls that GitOps tools strip from values.
                  type: string
                values:
                  description: Values for the chart. They win over valuesFrom and valuesYAML.
                  type: object
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                patches:
                  description: Changes to the rendered objects, CRDs and hooks included, made in order.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    required: [patch]
                    properties:
                      target: &target
                        description: Picks objects. A field that is left out matches any.
                        type: object
                        properties:
                          group:
                            description: The API group, such as apps.
                            type: string
                          kind:
                            description: The kind, such as Deployment.
                            type: string
                          name:
                            description: The object's name.
                            type: string
                          namespace:
                            description: The object's namespace.
                            type: string
                          namePattern:
                            description: A regular expression, in Go's syntax, that the whole name matches.
                            type: string
                            maxLength: 1024
                          labelSelector:
                            description: A selector for the labels that the chart renders, as kubectl -l takes it.
                            type: string
                            maxLength: 1024
                          annotationSelector:
                            description: The same, for the annotations.
                            type: string
                            maxLength: 1024
                      # It has no default, which would change the digest of every release with patches.
                      type:
                        description: >-
                          How a mapping is merged. Merge, the default, is RFC 7386 and replaces lists
                          whole. Strategic is kustomize's, and merges the lists of built-in kinds by key.
                        type: string
                        enum: [Merge, Strategic]
                      patch:
                        description: "YAML or JSON: a list of RFC 6902 operations, or a mapping to merge."
                        type: string
                        minLength: 1
                kubeConfig:
                  description: >-
                    Installs the release into another cluster. Its inputs and its status stay in
                    this one. Immutable.
                  type: object
                  required: [secretRef]
                  properties:
                    secretRef:
                      description: >-
                        A Secret of this namespace with a kubeconfig that holds its token or
                        certificates itself.
                      type: object
                      required: [name]
                      properties:
                        name:
                          description: The Secret's name.
                          type: string
                          minLength: 1
                          maxLength: 253
                        key:
                          description: The kubeconfig's key. By default value, or else value.yaml.
                          type: string
                          maxLength: 253
                serviceAccountName:
                  description: >-
                    The service account of this namespace whose rights the release has. If empty it
                    is "default", or Keelson's own in a namespace that Keelson is told to trust.
                  type: string
                  maxLength: 253
                  pattern: '^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$'
                dependsOn:
                  description: >-
                    ChartReleases that have to be Ready before this one is installed or upgraded, and
                    that are uninstalled only after it.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: &releaseName
                        description: The ChartRelease's name.
                        type: string
                        maxLength: 63
                        pattern: *name
                      namespace: &releaseNamespace
                        description: Its namespace; by default this resource's.
                        type: string
                        maxLength: 63
                        pattern: *namespace
                interval:
                  description: >-
                    How often to ask the repository, and to check for drift in the kinds that Keelson may
                    not watch. At most once a second.
                    Changes to this resource, its chart ConfigMap, its values and its CRDs act at once.
                  type: string
                  default: 10m
                  maxLength: 24
                  pattern: &duration '^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h))+$'
                timeout:
                  description: How long each wait may take, for a hook, a webhook or the workloads.
                  type: string
                  default: 5m
                  maxLength: 24
                  pattern: *duration
                wait:
                  description: Be Ready only when the workloads are. Hooks are awaited either way.
                  type: boolean
                  default: true
                healthChecks:
                  description: >-
                    CEL expressions that say when objects of a kind are ready, in place of Keelson's
                    own rule. The object's top-level fields are the variables. The first that is
                    true of inProgress, failed and current decides.
                  type: array
                  maxItems: 100
                  items:
                    type: object
                    required: [apiVersion, current]
                    properties:
                      apiVersion:
                        description: Only its group counts.
                        type: string
                        minLength: 1
                      kind:
                        description: >-
                          The kind of the objects to judge. Without it, the entry is for every kind
                          of the group that has no entry of its own.
                        type: string
                        minLength: 1
                      inProgress:
                        description: True while the object is not ready yet.
                        type: string
                        maxLength: 10000
                      failed:
                        description: True if it has failed, which ends the wait.
                        type: string
                        maxLength: 10000
                      current:
                        description: True if it is ready.
                        type: string
                        minLength: 1
                        maxLength: 10000
                hooks:
                  description: The chart's Helm hooks.
                  type: object
                  properties:
                    skip:
                      description: The names of hooks not to run, or "*" for all.
                      type: array
                      items:
                        type: string
                test:
                  description: Run the chart's test hooks after each install or upgrade.
                  type: boolean
                  default: false
                onFailure:
                  description: >-
                    After a failed upgrade, Retry it with back-off or Rollback to the last revision
                    that Keelson deployed. Neither uninstalls, and CRDs are not rolled back.
                  type: string
                  enum: [Retry, Rollback]
                  default: Retry
                retries:
                  description: >-
                    How many further attempts a failed revision gets; by default there is no limit.
                    The release is then Stalled, or rolled back, until an input or the annotation
                    keelson.dev/reconcile changes.
                  type: integer
                  format: int32
                  minimum: 0
                retain:
                  description: >-
                    What an upgrade never deletes, beside bound volumes and what else is
                    irreplaceable. CustomResources are those with somebody else's fields or
                    dependents, and Finalizers are all custom resources that have one. Volumes adds
                    nothing. An empty list prunes as Helm does.
                  type: array
                  default: [CustomResources]
                  maxItems: 3
                  items:
                    type: string
                    enum: [CustomResources, Volumes, Finalizers]
                disposable:
                  description: >-
                    Objects that hold no data, whatever the rules say, and so are deleted like any
                    other. Custom resources are still saved first.
                  type: array
                  maxItems: 64
                  items: *target
                approval:
                  description: >-
                    Which upgrades are held until the annotation keelson.dev/approve names their
                    digest: those that look like an accident; those too that delete, recreate or
                    retain an object, change a CRD or cross a major version; all; or none.
                  type: string
                  enum: [Accidents, Destructive, Always, Never]
                  default: Accidents
                windows:
                  description: When an upgrade may begin. With none, it may at any time.
                  type: array
                  maxItems: 16
                  items:
                    type: object
                    required: [from, to]
                    properties:
                      days:
                        description: The days on which the window opens; all by default.
                        type: array
                        maxItems: 7
                        items:
                          type: string
                          enum: [Mon, Tue, Wed, Thu, Fri, Sat, Sun]
                      from:
                        description: When it opens, as HH:MM.
                        type: string
                        pattern: '^([01][0-9]|2[0-3]):[0-5][0-9]$'
                      to:
                        description: When it closes, as HH:MM. Unless that is after `from`, it is on the next day.
                        type: string
                        pattern: '^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$'
                      timeZone:
                        description: A name such as Europe/Paris; UTC by default.
                        type: string
                        maxLength: 64
                generatedValues:
                  description: >-
                    With Keep, a password, key or certificate that the chart generates into a Secret
                    or a ConfigMap keeps its value in later revisions. With Renew it is made anew
                    at every revision, as with Helm.
                  type: string
                  enum: [Keep, Renew]
                  default: Keep
                recreate:
                  description: >-
                    Objects that may be deleted and made anew when a field of theirs cannot be changed,
                    or pruned early when they are in the way of a renamed successor. One that holds
                    data never is.
                  type: array
                  maxItems: 64
                  items: *target
                step:
                  description: >-
                    With Minor, an upgrade passes through the highest patch of every minor between
                    the deployed version and the wanted one.
                  type: string
                  enum: [Any, Minor]
                  default: Any
                unusedValues:
                  description: >-
                    What to do about values that a new revision does not read: Warn in an event, Fail
                    an upgrade if the deployed revision read one of them, or Ignore them.
                  type: string
                  enum: [Warn, Fail, Ignore]
                  default: Warn
                drift:
                  description: >-
                    What to do when somebody changes a field that the chart sets: Correct it, Report
                    it in an event and the Drifted condition, or Ignore it.
                  type: string
                  enum: [Correct, Report, Ignore]
                  default: Correct
                driftIgnore:
                  description: Fields whose changes are not drift. An upgrade still sets them.
                  type: array
                  items:
                    type: object
                    required: [paths]
                    properties:
                      target: *target
                      paths:
                        description: JSON pointers, such as /spec/replicas.
                        type: array
                        items:
                          type: string
                          pattern: ^/
                takeOwnership:
                  description: Take over existing objects that are not this release's. Not for CRDs; see crds.existing.
                  type: boolean
                  default: false
                deletionPolicy:
                  description: >-
                    When this resource is deleted, Uninstall the release and retain what is
                    irreplaceable; Purge it, which deletes that too, and what was retained before;
                    or Orphan it: leave everything, ready for a plain `helm upgrade`.
                  type: string
                  enum: [Uninstall, Purge, Orphan]
                  default: Uninstall
                maxHistory:
                  description: How many Helm records to keep; 0 keeps all.
                  type: integer
                  format: int32
                  minimum: 0
                  default: 5
                suspend:
                  description: Do nothing for this release. If the resource is deleted meanwhile, the release is orphaned, unless deletionPolicy is Purge.
                  type: boolean
                  default: false
                crds:
                  description: How the chart's CRDs are handled, wherever in the chart they are.
                  type: object
                  default: {}
                  properties:
                    policy:
                      description: Manage creates and updates CRDs, CreateOnly only creates them, and Skip does neither.
                      type: string
                      enum: [Manage, CreateOnly, Skip]
                      default: Manage
                    existing:
                      description: >-
                        For a CRD that is somebody else's and differs from the chart's: Fail, Skip it,
                        or Overwrite it. Overwrite skips no check.
                      type: string
                      enum: [Fail, Skip, Overwrite]
                      default: Fail
                    onDelete:
                      description: >-
                        For an owned CRD when the release is deleted or its chart drops the CRD: Keep
                        it, DeleteIfUnused, or snapshot its objects and Delete it.
                      type: string
                      enum: [Keep, DeleteIfUnused, Delete]
                      default: Keep
                    downgrade:
                      description: Let an older chart's CRDs replace newer ones, if the checks pass.
                      type: boolean
                      default: false
                    from:
                      description: ChartReleases that provide this one's CRDs. It waits for them, and leaves them the CRDs that they ship.
                      type: array
                      maxItems: 64
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: *releaseName
                          namespace: *releaseNamespace
                          version:
                            description: A semver range for the CRDs' version, which replaces the window.
                            type: string
                            maxLength: 256
                    window:
                      description: >-
                        Which CRD versions this chart works with, in minors of the same major. The
                        defaults hold for `from`; the chart's own CRDs have no window unless it is set.
                      type: object
                      properties:
                        ahead:
                          description: How many minors the CRDs may be ahead of the chart.
                          type: integer
                          format: int32
                          minimum: 0
                          default: 1
                        behind:
                          description: How many minors the CRDs may be behind the chart.
                          type: integer
                          format: int32
                          minimum: 0
                          default: 0
                    approve:
                      description: >-
                        The digest in status.crds.plan. It lets exactly that refused plan through,
                        after a snapshot of the objects that it harms.
                      type: string
                      pattern: ^(sha256:[0-9a-f]{64})?$
            status:
              description: What Keelson has seen and done.
              type: object
              default: {observedGeneration: -1}
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                  format: int64
                conditions:
                  description: >-
                    Ready, CRDsReady and Released; SourceReady unless the chart is in a ConfigMap;
                    and while they hold, Reconciling, Stalled and Drifted.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type:
                        description: The condition's name.
                        type: string
                      status:
                        description: True, False or Unknown.
                        type: string
                        enum: ["True", "False", Unknown]
                      reason:
                        description: The cause, as one word.
                        type: string
                      message:
                        description: The cause and the way out.
                        type: string
                        maxLength: 32768
                      observedGeneration:
                        description: The generation that the condition is about.
                        type: integer
                        format: int64
                      lastTransitionTime:
                        description: When its status last changed.
                        type: string
                        format: date-time
                chart: &chart
                  description: The chart of the deployed revision.
                  type: object
                  properties:
                    name:
                      description: The chart's name.
                      type: string
                    version:
                      description: The chart's version.
                      type: string
                    digest:
                      description: The digest of the chart's archive.
                      type: string
                revision:
                  description: Helm's number for the deployed revision.
                  type: integer
                source:
                  description: >-
                    What the chart's source said when it last answered. In an outage, it tells
                    whether the spec still stands for the deployed chart.
                  type: object
                  properties:
                    question:
                      description: The digest of spec.chart, and of what a Flux source selects.
                      type: string
                    digest:
                      description: The archive's digest; absent if the chart was missing or refused.
                      type: string
                    build:
                      description: The build metadata that a Flux source gives the chart's version.
                      type: string
                    newest:
                      description: The newest stable version that the source has shown, whatever the range.
                      type: string
                    newerMajor:
                      description: A version of a newer major, which a release with no version does not follow.
                      type: string
                    missing:
                      description: The deployed version, while the repository has lost it.
                      type: string
                route:
                  description: "The chart versions that step: Minor passes through, oldest first."
                  type: object
                  properties:
                    passed:
                      description: The last few that lie behind, which the version windows go by.
                      type: array
                      items: {type: string}
                    next:
                      description: The step in hand, and those that follow it.
                      type: array
                      items: {type: string}
                    checked:
                      description: A digest of the inputs with which the steps have all been rendered.
                      type: string
                pending:
                  description: The upgrade that awaits approval or a window.
                  type: object
                  properties:
                    digest:
                      description: The value of the annotation keelson.dev/approve that lets it go ahead.
                      type: string
                    summary:
                      description: The chart, and how many objects it would create, change or delete.
                      type: string
                    notBefore:
                      description: When the next of spec.windows opens.
                      type: string
                attemptedVersion:
                  description: The version of a chart that is under way, refused, held or rolled back.
                  type: string
                command:
                  description: The answer to the annotation keelson.dev/command, which the keelson command writes.
                  type: object
                  properties:
                    handled:
                      description: The last value that was acted on.
                      type: string
                    failure:
                      description: Why it was not carried out, or why the tests failed.
                      type: string
                cluster:
                  description: The cluster to which spec.kubeConfig has led.
                  type: object
                  properties:
                    uid:
                      description: The UID of its namespace kube-system.
                      type: string
                    server:
                      description: The URL of its API server.
                      type: string
                    home:
                      description: True if it is the cluster that has this ChartRelease.
                      type: boolean
                lastHandledReconcile:
                  description: The last value of the annotation keelson.dev/reconcile that was acted on.
                  type: string
                retained:
                  description: >-
                    Objects that the chart no longer renders, and that stay until somebody deletes
                    them or a revision renders them again; the first 500.
                  type: array
                  items:
                    type: object
                    properties:
                      apiVersion:
                        description: The object's API version.
                        type: string
                      kind:
                        description: Its kind.
                        type: string
                      namespace:
                        description: Its namespace, if it has one.
                        type: string
                      name:
                        description: Its name.
                        type: string
                      reason:
                        description: Why it was not deleted.
                        type: string
                history:
                  description: >-
                    The revisions that may have objects in the cluster, oldest first. A stored record
                    or bundle is used only if its digest is here.
                  type: array
                  items:
                    type: object
                    properties:
                      revision:
                        description: Helm's revision number.
                        type: integer
                      operation:
                        description: install, upgrade or rollback; absent for a revision that Helm made.
                        type: string
                      stage:
                        description: How far it has come. One of PreHooks, Apply, PostHooks, Test and Done.
                        type: string
                      chart:
                        <<: *chart
                        description: The chart that was rendered.
                      origin:
                        description: Where the chart is from, and its name.
                        type: string
                      inputs:
                        description: The digest of the chart, values and patches.
                        type: string
                      apis:
                        description: The APIs that the chart asked about, and the answers that it got.
                        type: object
                        additionalProperties:
                          type: boolean
                      record:
                        description: The digest of the Helm record's manifest and hooks.
                        type: string
                      bundle:
                        description: The digest of the stored CRDs.
                        type: string
                      unrequested:
                        description: True if it was made only because an API came or went, or to renew a certificate.
                        type: boolean
                      lookedUp:
                        description: The release's custom resources, Secrets, ConfigMaps and claims that the chart looked up by name, as GROUP/KIND/NAMESPACE/NAME.
                        type: array
                        items:
                          type: string
                      crdsFolder:
                        description: The objects in the chart's crds/ folders that are not CRDs, in the same form.
                        type: array
                        items:
                          type: string
                      valuesFrom:
                        description: KIND/NAME/KEY of each entry of spec.valuesFrom that gave it values.
                        type: array
                        items:
                          type: string
                      matchedPatches:
                        description: A short digest of each patch that matched one of its objects.
                        type: array
                        items:
                          type: string
                      hookChanges:
                        description: What its hooks changed in its objects, which is no drift. For each object, in the same form, the JSON pointers.
                        type: object
                        additionalProperties:
                          type: array
                          items:
                            type: string
                      generated:
                        description: What is known of the values that the chart generated. The values themselves are never here.
                        type: object
                        properties:
                          known:
                            description: True if Keelson looked for them. Otherwise any Secret may hold one.
                            type: boolean
                          secrets:
                            description: The Secrets that hold one, in the same form as lookedUp.
                            type: array
                            items:
                              type: string
                          origins:
                            description: The digest of the random values behind its hashed or otherwise derived ones, which its record stores.
                            type: string
                          renewAt:
                            description: When the first generated certificate enters the last third of its life, and is renewed.
                            type: string
                          rotated:
                            description: True if they were made anew for the annotation keelson.dev/rotate.
                            type: boolean
                      rotations:
                        description: Stands for the last 16 texts of the annotation keelson.dev/rotate, which rotate nothing again.
                        type: array
                        items:
                          type: string
                      request:
                        description: Stands for the generation and the reconcile annotation at which it failed or was rolled back.
                        type: string
                      failures:
                        description: The attempts that have failed since somebody last asked for it.
                        type: object
                        properties:
                          count:
                            description: How many there were.
                            type: integer
                          reason:
                            description: The reason of the last one.
                            type: string
                          message:
                            description: Its cause.
                            type: string
                          retryAt:
                            description: If a hook failed, the earliest time of the next attempt.
                            type: string
                            format: date-time
                      rollback:
                        description: Set if this revision goes back to an earlier one.
                        type: object
                        properties:
                          to:
                            description: The revision whose content it has.
                            type: integer
                          chart:
                            <<: *chart
                            description: That revision's chart.
                          cause:
                            description: Why the upgrade failed.
                            type: string
                          requested:
                            description: A person asked for it, so it holds until the inputs change or the release is resumed.
                            type: boolean
                crds:
                  description: The CRD phase.
                  type: object
                  properties:
                    plan:
                      description: The digest of a refused plan, for spec.crds.approve.
                      type: string
                    items:
                      description: The chart's CRDs, as of the last plan that was carried out.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: The CRD's name.
                            type: string
                          action:
                            description: Created, Updated, Unchanged, Shared, KeptNewer, Adopted, Skipped or Dropped.
                            type: string
                          bundleVersion:
                            description: The chart version that the live definition is from.
                            type: string
                          owner:
                            description: The ChartRelease that owns it, as NAMESPACE/NAME.
                            type: string
                          uid:
                            description: The CRD's UID.
                            type: string
                    findings:
                      description: Why the plan is refused; the first 20.
                      type: array
                      items:
                        type: object
                        properties:
                          crd:
                            description: The CRD's name.
                            type: string
                          version:
                            description: The API version whose schema is at fault.
                            type: string
                          path:
                            description: The field, where [*] is any element or map value.
                            type: string
                          check:
                            description: The kind of finding, such as FieldRemoved.
                            type: string
                          message:
                            description: The finding in words.
                            type: string
                          objectCount:
                            description: How many objects it affects.
                            type: integer
                          objects:
                            description: The first few of them.
                            type: array
                            items:
                              type: string
                    wantedVersion:
                      description: The chart version for which the release is waiting on its CRDs.
                      type: string
                    approved:
                      description: An approved plan that is being carried out.
                      type: object
                      properties:
                        plan:
                          description: Its digest.
                          type: string
                        goal:
                          description: The digest of the definitions that it leads to.
                          type: string
                        snapshot:
                          description: The id under which its objects are saved.
                          type: string
                        crds:
                          description: The CRDs that the approval covers.
                          type: array
                          items:
                            type: string
                    migration:
                      description: A storage migration that is not finished.
                      type: object
                      properties:
                        crd:
                          description: The CRD's name.
                          type: string
                        version:
                          description: The version that its objects move to.
                          type: string
                        migrated:
                          description: How many have moved in this attempt.
                          type: integer
                        total:
                          description: How many there are.
                          type: integer
                        message:
                          description: What holds it up.
                          type: string
