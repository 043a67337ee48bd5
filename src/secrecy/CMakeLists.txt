keelson_library(secrecy
  SOURCES
    contrast.c
    shadow.c
    stand_ins.c
    witness.c
  USES chart generated json)
