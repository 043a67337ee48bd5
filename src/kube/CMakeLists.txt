keelson_library(kube
  SOURCES address.c api_services.c built_in.c change.c client.c config.c config_context.c credentials.c discovery.c event.c failure.c
          files.c files_request.c kind_watch.c lease.c list.c login.c path.c overlay.c overlay_request.c request.c subscription.c throttle.c tracker.c
          warnings.c watch.c write.c
  USES loop object)
