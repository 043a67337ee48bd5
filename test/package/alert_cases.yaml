# For `promtool test rules`, with the chart's alerts as installed in the namespace ops.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy pair raises nothing, whatever another installation does
    interval: 1m
    input_series:
      - {series: 'keelson_leader{job="ops/keelson",pod="a"}', values: 1x20 0x20}
      - {series: 'keelson_leader{job="ops/keelson",pod="b"}', values: 0x21 1x19}
      - {series: 'process_start_time_seconds{job="ops/keelson",pod="a"}', values: 1x20 2x20}
      - {series: 'keelson_release_ready{job="ops/keelson",namespace="n",name="r"}', values: 1x30 0x10}
      - {series: 'keelson_release_ready{job="b/keelson",namespace="n",name="s"}', values: 0x40}
      - {series: 'keelson_release_ready{job="ops/keelson",namespace="n",name="t"}', values: 0x40}
      - {series: 'keelson_release_suspended{job="ops/keelson",namespace="n",name="t"}', values: 1x40}
      - {series: 'keelson_refusals_total{job="ops/keelson",reason="CRDConflict"}', values: 3x40}
      - {series: 'keelson_api_requests_total{job="ops/keelson"}', values: 0+100x40}
      - {series: 'keelson_api_failures_total{job="ops/keelson"}', values: 0+5x40}
      - {series: 'keelson_release_healthy{job="ops/keelson",namespace="n",name="r"}', values: 1x38 0x1}
      - {series: 'keelson_release_ready{job="ops/keelson",namespace="n",name="w"}', values: 0x40}
      - {series: 'keelson_release_held_seconds{job="ops/keelson",namespace="n",name="w",reason="OutsideWindow"}', values: 90000+60x40}
      - {series: 'keelson_refusals_total{job="ops/keelson",reason="OutsideWindow"}', values: 0+1x40}
      - {series: 'keelson_notices_dropped_total{job="ops/keelson"}', values: 2x40}
      - {series: 'keelson_queue_depth{job="ops/keelson"}', values: 9x15 0 9x24}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 40m, exp_samples: []}

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'keelson_leader{job="ops/keelson",pod="a"}', values: 0x40}
      - {series: 'keelson_leader{job="b/keelson",pod="c"}', values: 1x40}
      - {series: 'process_start_time_seconds{job="ops/keelson",pod="a"}', values: 1x20 2x5 3x5 4x10}
      - {series: 'keelson_release_ready{job="ops/keelson",namespace="n",name="r"}', values: 0x40}
      - {series: 'keelson_release_suspended{job="ops/keelson",namespace="n",name="r"}', values: 0x40}
      - {series: 'keelson_refusals_total{job="ops/keelson",reason="CRDConflict"}', values: 0x20 1x20}
      - {series: 'keelson_api_requests_total{job="ops/keelson"}', values: 0+100x40}
      - {series: 'keelson_api_failures_total{job="ops/keelson"}', values: 0+50x40}
      - {series: 'keelson_release_healthy{job="ops/keelson",namespace="n",name="r"}', values: 1x30 0x10}
      - {series: 'keelson_release_held_seconds{job="ops/keelson",namespace="n",name="a",reason="AwaitingApproval"}', values: 3000+60x40}
      - {series: 'keelson_release_held_seconds{job="ops/keelson",namespace="n",name="b",reason="RolledBack"}', values: 0+60x40}
      - {series: 'keelson_release_held_seconds{job="ops/keelson",namespace="n",name="c",reason="OutsideWindow"}', values: 700000+60x40}
      - {series: 'keelson_notices_dropped_total{job="ops/keelson"}', values: 0x30 1x10}
      - {series: 'keelson_queue_depth{job="ops/keelson"}', values: 9x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KeelsonHasNoLeader"}', value: 1}
          - {labels: '{alertname="KeelsonRestarts"}', value: 1}
          - {labels: '{alertname="KeelsonReleaseNotReady"}', value: 1}
          - {labels: '{alertname="KeelsonReleaseUnhealthy"}', value: 1}
          - {labels: '{alertname="KeelsonReleaseHeld"}', value: 3}
          - {labels: '{alertname="KeelsonDropsNotices"}', value: 1}
          - {labels: '{alertname="KeelsonRefusesChanges"}', value: 1}
          - {labels: '{alertname="KeelsonAPIRequestsFail"}', value: 1}
          - {labels: '{alertname="KeelsonQueueDoesNotDrain"}', value: 1}
    alert_rule_test:
      - alertname: KeelsonReleaseNotReady
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: "n", name: r}
            exp_annotations:
              summary: ChartRelease n/r is not ready.
              description: Run keelson status r -n n.
