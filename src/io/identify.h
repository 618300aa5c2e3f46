// Recognises heatsim's own files by their content, since a user may give any file any name.
#pragma once

#include <stdbool.h>

// Every ParaView file begins with this.
#define HS_PARAVIEW_HEADER                                                                                             \
    "<?xml version='1.0' encoding='UTF-8'?>\n<Xdmf Version='2.0'><Domain>\n"                                           \
    "<Grid Name='heatsim' GridType='Collection' CollectionType='Temporal'>\n"

// Each is false for a file that is missing or cannot be read.
bool hs_is_result(const char *path);
bool hs_is_checkpoint(const char *path);
bool hs_is_checkpoint_of(const char *path, const char *result);
bool hs_is_preview(const char *path);
bool hs_is_paraview_file(const char *path);
