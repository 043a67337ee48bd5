keelson_library(renderer
  SOURCES documents.c file_reader.c hook_records.c hook_selection.c memory_budget.c renderer.c selectors.c
  USES object loop)
