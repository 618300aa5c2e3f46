// A snapshot is the state of a run at one step.
#pragma once

#include "numerics/crossings.h"
#include "physics/coupler_state.h"
#include "physics/offsets.h"

// The arrays of a stepper's state, in the order of hs_snapshot.arrays.
enum { HS_RAW_FIELD, HS_RAW_PEAK, HS_RAW_ENTHALPY, HS_RAW_SLOPE, HS_RAW_ARRAYS };

// After those come the arrays of numerics/crossings.h, which any stepper of the enthalpy keeps if an output needs them.
enum { HS_STATE_ARRAYS = HS_RAW_ARRAYS + HS_CROSSING_ARRAYS };

static inline bool hs_keeps_crossing_array(const hs_output *output, int array) {
    return array == HS_COOLING_SINCE || array == HS_COOLING_TIME ? output->cooling_time : output->freezing;
}

static inline int hs_crossing_array_count(const hs_output *output) {
    int count = 0;
    for (int i = 0; i < HS_CROSSING_ARRAYS; i++) count += hs_keeps_crossing_array(output, i);
    return count;
}

typedef HS_LIST(hs_freezing) hs_freezings;

// How much of a file that only grows has been written.
typedef struct {
    int64_t rows, bytes, checksum;
} hs_file_extent;

// The state that a stepper registers. A snapshot allocates it, and a checkpoint stores it.
typedef struct {
    const char *names[HS_RAW_ARRAYS]; // of its arrays in a checkpoint; null for one that it does not have
    int scalars;                      // how many of the leading members of hs_state it keeps
} hs_state_layout;

// How a run is solved. hs_scheme_of in solve/stepper.h makes one.
typedef struct {
    hs_method method;       // never auto
    bool linear_explicit;   // forward Euler on the stencil kernels; other transient runs step the enthalpy, with error
                            // control
    hs_precision precision; // of the fields; only the linear explicit stepper has a choice
    const hs_state_layout *layout;
} hs_scheme;

// The peak is kept only if it is an output.
static inline bool hs_state_has_array(const hs_problem *problem, hs_scheme scheme, int array) {
    return scheme.layout->names[array] && (array != HS_RAW_PEAK || problem->output.peak_temperature);
}

// A copy of the model's material laws and of the problem's knots. The enthalpies in it count from each material's
// datum, which follows from the run's initial temperatures, so it belongs to the run's state.
typedef struct {
    hs_material_law *laws;
    hs_knot *knots;
} hs_materials;

// `from` is null for the model's own, which have no datums. The copy must be freed even after a failure.
hs_status hs_materials_copy(const hs_model *model, const hs_materials *from, hs_materials *copy, hs_error *error);
void hs_materials_free(hs_materials *materials);

// The state of a run, apart from its fields. Times are in seconds.
typedef struct {
    int64_t step;
    double time;
    // A stretch is a sequence of equal steps. These describe the one that is under way or has just ended.
    int64_t stretch_first_step, stretch_last_step;
    double stretch_start, stretch_end, step_size;
    int64_t frames, samples; // counted so far, including those that fall on this step
    double reference;        // the temperature from which the fields are offsets
    double initial_enthalpy; // sum of capacity * offset at time zero, J
    double source_energy;    // from Gaussians and time-dependent sources since time zero, J

    // The members above are the common scalars. Only steady solves and steppers with error control use the rest.
    int64_t iterations;     // of the linear solver
    double next_step;       // the step size that error control proposes; zero at first
    double lowest, highest; // the extreme temperature offsets so far
    // The power of a steady state's varying and Gaussian sources, W: the net total, and the total over the cells that
    // gain heat.
    double power, power_in;
    // The smallest heat flow by which a steady state's imbalance is divided, W. A smaller flow is lost in round-off.
    double least_flow;
} hs_state;
enum { HS_COMMON_SCALARS = offsetof(hs_state, iterations) / 8, HS_ALL_SCALARS = sizeof(hs_state) / 8 };

// Returns the value after a share of a step, on a parabola whose slope at the end exceeds the chord's by `bulge` over
// the step's length.
static inline double hs_step_parabola(double first, double last, double bulge, double share) {
    return first + share * (last - first + (share - 1) * bulge);
}

// Interpolates `state` back to a time within the step that led to it from `earlier`. Returns the fraction of that step
// that has passed at that time.
static inline double hs_state_interpolate(hs_state *state, const hs_state *earlier, double time) {
    const double share = (time - earlier->time) / (state->time - earlier->time);
    state->source_energy = earlier->source_energy + share * (state->source_energy - earlier->source_energy);
    state->time = time;
    return share;
}

// The recent readings and the sampled extremes of the probes, which a run keeps so that it can sample each probe's
// highest and lowest temperature. All members are doubles, because a checkpoint stores it as an array of them.
typedef enum { HS_EARLIER_READING, HS_LAST_READING, HS_LOWEST_SAMPLE, HS_HIGHEST_SAMPLE, HS_PROBE_ROWS } hs_probe_row;

typedef struct {
    double started;                 // zero until the first reading
    double earlier_time, last_time; // of the last two readings
    double gap;                     // the longest time allowed until the next reading
    double surplus;                 // extra samples of extremes, for which no regular sample has been dropped yet
    double rows[];                  // one row for each hs_probe_row, with a temperature for every probe
} hs_probe_log;

static inline size_t hs_probe_log_bytes(int probes) {
    return sizeof(hs_probe_log) + (size_t)probes * HS_PROBE_ROWS * sizeof(double);
}

static inline double *hs_probe_log_row(const hs_probe_log *log, int probes, hs_probe_row row) {
    return (double *)log->rows + (size_t)row * (size_t)probes;
}

// Each field has one number for every cell that the rank holds.
typedef struct {
    hs_scheme scheme;
    hs_state state;
    hs_materials materials;
    union {
        void *arrays[HS_RAW_ARRAYS]; // each is null unless hs_state_has_array
        struct {
            void *field, *peak; // stored offsets (physics/offsets.h) in the solver's precision
            double *enthalpy;   // J/m³
            double *slope;      // of the enthalpy at the end of the last implicit step, W/m³; zero if unknown
        };
    };
    // These three are up to date only at a frame or a checkpoint.
    double *crossings[HS_CROSSING_ARRAYS]; // each is null unless hs_keeps_crossing_array
    hs_freezings freezings;                // those of this rank that are not yet in the file of output.solidification
    hs_file_extent solidification;         // of that file; only the first rank has it
    hs_exchange *exchanges;                // of the varying boundary conditions, at this time
    // The couplers' state as the stepper has it, and a copy that hs_exchanges_update has solved for these fields.
    hs_coupler_state couplers, settled;
    hs_probe_log *probe_log; // null without probes, with output.sample_every, or in a steady run
    // If the fields were interpolated within an implicit step, these are that step's two ends. Otherwise they are
    // equal.
    double step_start, step_end;
    // If they follow a parabola, this is the share of the step at which its first stage lies. Otherwise it is zero.
    double step_stage;
    // The heat stored beyond what today's volumes and areas would have let in, J. It is zero unless the run began on
    // stepped cells.
    double inherited_imbalance;
    double euler_rate; // the reciprocal of the bounded step, as solve/rkl2.c found it last; zero if it has not
} hs_snapshot;

// `snapshot` must start zeroed, and must be freed even after a failure.
hs_status hs_snapshot_allocate(const hs_model *model, hs_scheme scheme, hs_snapshot *snapshot, hs_error *error);
void hs_snapshot_free(hs_snapshot *snapshot);

// Reads the temperature offsets of a span of held cells.
static inline void hs_snapshot_offsets(const hs_model *model, const hs_snapshot *snapshot, hs_span cells,
                                       double *offsets) {
    hs_offsets_read(snapshot->field, snapshot->scheme.precision, hs_span_place(model->mesh, cells), cells.count,
                    offsets);
}

static inline double hs_snapshot_temperature(const hs_model *model, const hs_snapshot *snapshot, int64_t cell) {
    double offset = 0;
    hs_offsets_read(snapshot->field, snapshot->scheme.precision, hs_place_of(model->mesh, cell), 1, &offset);
    return snapshot->state.reference + offset;
}

static inline void *hs_state_array_data(const hs_snapshot *snapshot, int array) {
    return array < HS_RAW_ARRAYS ? snapshot->arrays[array] : snapshot->crossings[array - HS_RAW_ARRAYS];
}

// Returns the name in a checkpoint of any of the HS_STATE_ARRAYS.
const char *hs_state_array_name(hs_scheme scheme, int array);
