// The viewer of a build without one.
#include "viewer.h"

hs_status hs_viewer_open(const hs_viewer_options *options, hs_viewer **viewer, hs_error *error) {
    (void)options;
    *viewer = NULL;
    return HS_FAIL(error, "this build has no viewer; install libglfw3-dev, libepoxy-dev, libimgui-dev and "
                          "libfontconfig-dev, and build again with -Dviewer=enabled");
}

hs_status hs_viewer_show(hs_viewer *viewer, hs_feed *feed, void *context, hs_error *error) {
    (void)feed, (void)context;
    return hs_viewer_open(NULL, &viewer, error);
}
