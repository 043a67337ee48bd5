pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.87)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)

keelson_library(loop
  SOURCES child.c confined.c each.c fiber.c http.c http_pool.c http_sockets.c http_transport.c http_url.c
          locks.c loop.c proxy_rules.c retry.c server.c task.c
  USES base)
target_link_libraries(loop PRIVATE PkgConfig::uv PkgConfig::curl PkgConfig::microhttpd)
