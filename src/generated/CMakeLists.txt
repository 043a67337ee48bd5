keelson_library(generated
  SOURCES
    align.c
    armour.c
    certificates.c
    checked.c
    keeper.c
    keys.c
    objects.c
    origins.c
    replay.c
    spots.c
    trace.c
    twins.c
  USES template)
