// A column of an EnergyPlus weather file (EPW), as a table of time.
#pragma once

#include "config/csv.h"
#include "config/reader.h"

typedef struct {
    hs_quantity_kind quantity; // of the setting
    bool repeats;
} hs_weather_request;

// `group` is the table's settings, and reader->csv holds its file. Sets *hold if each value is a mean up to the next
// row.
hs_status hs_read_weather(hs_reader *reader, hs_node *group, hs_weather_request request, hs_columns *columns,
                          bool *hold);
