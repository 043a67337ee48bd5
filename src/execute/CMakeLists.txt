keelson_library(execute
  SOURCES apply.c apply_step.c create.c execute.c hooks.c leave.c ownership.c owner_references.c plan.c removal.c
          repair.c retain.c retire.c rewrite.c rewrite_repair.c save.c trial.c unblock.c write.c
  USES store)
