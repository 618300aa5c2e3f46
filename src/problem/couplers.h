// What the solid is coupled to, as the user described it, and the readings that a run gives of that.
#pragma once

#include "problem/value.h"

enum { HS_MOST_NODES = 500, HS_MOST_CONTROLLERS = 100, HS_MOST_PATH_POINTS = 10000 };

typedef struct hs_lumped_node hs_lumped_node;

// It is a PID controller if it has a gain, and otherwise switches on and off.
typedef struct {
    const char *name;
    hs_origin origin;
    int probe;                             // the index of its sensor, unless that is a node
    const hs_lumped_node *node;            // may be null
    hs_value target;                       // may depend on time
    double period;                         // zero in a steady run that gives none
    double hysteresis;                     // the width of the band around the target, K
    double gain;                           // 1/K
    double integral_time, derivative_time; // zero if not given
    bool cooling;
    int reading; // of its output
} hs_controller;

// A body at one temperature.
struct hs_lumped_node {
    const char *name;
    hs_origin origin;
    double capacity, initial;
    hs_value power, ambient;      // may depend on time, and may be absent
    double conductance;           // W/K, to the ambient temperature or to another node; zero if there is neither
    const hs_lumped_node *to;     // may be null
    const hs_controller *control; // multiplies the power; may be null
    int reading;                  // of its temperature
};

typedef struct {
    const char *name;
    hs_origin origin;
    hs_value flow, inlet; // may depend on time
    double specific_heat;
    double (*path)[3];
    int points;
    double length; // of the path
    int reading;   // of its outlet temperature; the next is that of its heat flow
} hs_stream;

// The heat that the couplers have exchanged since time zero, apart from that with the solid.
enum { HS_FROM_NODE_POWERS, HS_INTO_STREAMS, HS_INTO_SURROUNDINGS, HS_LEDGER_ENTRIES };

// A number that the summary, the series and the window all give.
typedef struct {
    const char *keys[3]; // its path in the summary; the last is null if the path is shorter
    const char *description;
    const char *units; // null for a temperature
} hs_coupler_reading;
