// The user's units of length, time and temperature.
#pragma once

typedef struct {
    const char *length_name, *time_name, *temperature_name; // as in the config: "mm", "min", "C"
    double length, time;                                    // one unit, in metres and in seconds
    double absolute_zero;                                   // on the user's scale
} hs_units;

// The units of length that a config may choose, in a list that ends with a null, and the size of each in metres.
extern const char *const hs_length_names[];
extern const double hs_length_sizes[];

// Converts a length or time from the user's unit to SI. It rounds only once, so that 9 mm is the same number as 0.009
// m.
double hs_units_to_si(double value, double unit);
// The reverse of hs_units_to_si.
double hs_units_to_user(double value, double unit);
// Converts an SI length or time to the user's unit for display, rounded to 15 digits so that 3 * 0.1 s comes out as
// 0.3.
double hs_units_from_si(double value, double unit);
