keelson_library(kube
  SOURCES address.c api_services.c change.c client.c config.c config_context.c credentials.c discovery.c event.c failure.c
          kind_watch.c lease.c list.c path.c overlay.c overlay_request.c request.c subscription.c tracker.c
          warnings.c watch.c write.c
  USES loop object)
