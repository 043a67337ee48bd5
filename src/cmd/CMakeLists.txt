include(renderer_libraries.cmake)

# Neither of these two links libcurl or libuv: loading them takes longer than a small chart does.
keelson_program(keelson
  SOURCES
    keelson/chart_input.c
    keelson/main.c
    keelson/names.c
    keelson/pack.c
    keelson/template.c
    keelson/template_output.c
    keelson/values_input.c
  USES ${renderer_libraries})

keelson_program(keelson-render
  SOURCES
    render/frames.c
    render/main.c
    render/privacy.c
  USES ${renderer_libraries})
