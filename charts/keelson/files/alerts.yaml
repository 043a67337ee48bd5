groups:
  - name: keelson
    rules:
      - alert: KeelsonHasNoLeader
        expr: absent(keelson_leader{job="JOB"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No pod of JOB leads, so no ChartRelease is reconciled.
          description: Look at the pods, their logs and the Lease.
      - alert: KeelsonRestarts
        expr: changes(process_start_time_seconds{job="JOB"}[30m]) > 2
        labels: {severity: warning}
        annotations:
          summary: Pod {{ $labels.pod }} of JOB keeps restarting.
          description: Run kubectl logs --previous on it.
      - alert: KeelsonReleaseNotReady
        expr: >-
          max by (namespace, name) (keelson_release_ready{job="JOB"}) == 0
          unless max by (namespace, name) (keelson_release_suspended{job="JOB"}) == 1
          unless max by (namespace, name) (keelson_release_held_seconds{job="JOB"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: ChartRelease {{ $labels.namespace }}/{{ $labels.name }} is not ready.
          description: Run keelson status {{ $labels.name }} -n {{ $labels.namespace }}.
      - alert: KeelsonReleaseUnhealthy
        expr: max by (namespace, name) (keelson_release_healthy{job="JOB"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: ChartRelease {{ $labels.namespace }}/{{ $labels.name }} is not healthy.
          description: Run keelson tree {{ $labels.name }} -n {{ $labels.namespace }}.
      - alert: KeelsonReleaseHeld
        expr: >-
          max by (namespace, name, reason) (keelson_release_held_seconds{job="JOB",reason="RolledBack"}) > 900
          or max by (namespace, name, reason) (keelson_release_held_seconds{job="JOB",reason="AwaitingApproval"}) > 3600
          or max by (namespace, name, reason) (keelson_release_held_seconds{job="JOB"}) > 8 * 86400
        labels: {severity: warning}
        annotations:
          summary: ChartRelease {{ $labels.namespace }}/{{ $labels.name }} is held with {{ $labels.reason }}.
          description: Run keelson status {{ $labels.name }} -n {{ $labels.namespace }}.
      - alert: KeelsonDropsNotices
        expr: sum(increase(keelson_notices_dropped_total{job="JOB"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: JOB could not deliver notices.
          description: Its log names the receiver.
      - alert: KeelsonRefusesChanges
        expr: sum by (reason) (increase(keelson_refusals_total{job="JOB",reason!="OutsideWindow"}[30m])) > 0
        for: 5m
        labels: {severity: info}
        annotations:
          summary: JOB refused a change with {{ $labels.reason }}.
          description: Run keelson status -A to find the release.
      - alert: KeelsonAPIRequestsFail
        expr: >-
          sum(rate(keelson_api_failures_total{job="JOB"}[5m]))
          / sum(rate(keelson_api_requests_total{job="JOB"}[5m])) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than a fifth of JOB's requests to the API server fail.
          description: Look at the API server, and at the webhooks that it calls.
      - alert: KeelsonQueueDoesNotDrain
        expr: max(keelson_queue_depth{job="JOB"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Releases have been waiting for a worker of JOB for half an hour.
          description: Raise workers, or shard the releases with selector.
