include(linked_in.cmake)
set(renderer_libraries chart sandbox template value base ${linked_in_renderer})

# Neither of these two links libcurl or libuv: loading them takes longer than a small chart does.
keelson_program(keelson
  SOURCES
    keelson/chart_input.c
    keelson/main.c
    keelson/names.c
    keelson/pack.c
    keelson/schema.c
    keelson/template.c
    keelson/template_output.c
    keelson/values_input.c
    keelson/values_schema.c
  USES ${renderer_libraries})

# With this on PATH, kubectl runs it as `kubectl keelson`.
file(CREATE_LINK keelson "${PROJECT_BINARY_DIR}/kubectl-keelson" SYMBOLIC)

keelson_program(keelson-render
  SOURCES
    render/chart_job.c
    render/check_job.c
    render/ciphertext.c
    render/coerced_keys.c
    render/file_job.c
    render/frames.c
    render/index_reader.c
    render/keeping.c
    render/main.c
    render/name_patterns.c
    render/patches.c
    render/privacy.c
    render/search.c
    render/user_values.c
    render/windows.c
    render/yaml_lines.c
  USES secrecy generated validation crd cel patch json ${renderer_libraries})

# The commands that talk to a cluster. It has no renderer of its own.
keelson_program(keelson-cluster
  SOURCES
    cluster/acting.c
    cluster/answers.c
    cluster/completion.c
    cluster/crds.c
    cluster/crds_diff.c
    cluster/import.c
    cluster/import_output.c
    cluster/invocation.c
    cluster/looking.c
    cluster/main.c
    cluster/object_files.c
    cluster/output.c
    cluster/plan.c
    cluster/plan_annotations.c
    cluster/plan_findings.c
    cluster/plan_lines.c
    cluster/plan_markdown.c
    cluster/plan_text.c
    cluster/release_plan.c
    cluster/restore.c
    cluster/run.c
    cluster/selection.c
    cluster/status.c
    cluster/status_retained.c
    cluster/status_summary.c
    cluster/status_text.c
  USES operator execute source kube loop json base ${linked_in})
