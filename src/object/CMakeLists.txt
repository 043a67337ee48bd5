keelson_library(object
  SOURCES body.c deletion.c difference.c encryption.c estimate.c field_managers.c field_path.c field_set.c
          first_status.c hook.c immutable.c
          local_merge.c manifest.c marks.c placeholders.c pod_cause.c readiness_rules.c ref.c
          references.c stored_form.c webhooks.c
  USES json)
